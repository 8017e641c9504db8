--[[
  Runs one step of this shard's migration from format 1, whose indexes are fleet-wide, to format 2.
  A step consumes the old records that it converts, so any node may run the next one at any time.
  Ticket, session, pod and timer records are the same in both formats.

  Input:  none
  Result: see `MigrationStep` in seat-scripts.ts
  Events: none
  Keys:   all key groups; timers; the format version
]]
--- include ../../../../../infrastructure/redis/lua/data-format.lua
--- include ../includes/sessions.lua

local FORMAT_1_FLEETS_KEY, UNMIGRATED_FLEETS_KEY = shard .. 'fleets', shard .. 'fleets:unmigrated'
local FORMAT_1_INDEXES = { 'held:plain', 'held:named', 'waiting:plain', 'waiting:named' }
local SESSION_CURSOR_KEY = shard .. 'sessions:migration-cursor'
local UNINDEXED_POOLS = 'pools:unindexed'
-- A node of format 1 records uptime several times a second.
local OLDER_NODE_TIMEOUT_MS = 3000
local TICKET_BATCH_SIZE, TICKET_COST = 50, 3

local version = DataFormat.getVersion()
if version > DataFormat.CURRENT_VERSION then
  return { outcome = 'newer_format', version = version, supportedVersion = DataFormat.CURRENT_VERSION }
end
if DataFormat.ensureCurrent() then return { outcome = 'current' } end
if redisMs - Uptime.tickedMs < OLDER_NODE_TIMEOUT_MS then
  return { outcome = 'older_node_active', lastActiveMs = Uptime.tickedMs }
end

local function startFleet(fleet)
  local state = Fleets.markDirty(fleet)
  state.isMigrating = true
  for counter, value in pairs(Fleets.createQueueCounters()) do state[counter] = value end
  call('UNLINK', fleet.keyPrefix .. 'routes', fleet.keyPrefix .. Keys.WAITING_PERSONAS)
  call('COPY', fleet.keyPrefix .. Keys.POOLS, fleet.keyPrefix .. UNINDEXED_POOLS)
end

-- Each of these converts one batch, and returns false if nothing was left.
local function indexPools(fleet)
  local poolId = call('HRANDFIELD', fleet.keyPrefix .. UNINDEXED_POOLS)
  if not poolId then return false end
  call('HDEL', fleet.keyPrefix .. UNINDEXED_POOLS, poolId)
  if poolId ~= Pools.WILDCARD then Pools.indexPool(fleet, Pools.get(fleet, poolId)) end
  WorkBudget.spend(20)
  return true
end

local function indexTickets(fleet)
  for _, indexName in ipairs(FORMAT_1_INDEXES) do
    local keys = call('ZRANGE', fleet.keyPrefix .. indexName, 0, TICKET_BATCH_SIZE - 1)
    if keys[1] then
      call('ZREMRANGEBYRANK', fleet.keyPrefix .. indexName, 0, #keys - 1)
      for _, ticket in ipairs(Tickets.getMany(fleet, keys)) do
        if ticket.persona then
          local personaIndexName = (ticket.host and 'held:persona:' or 'waiting:persona:') .. ticket.persona
          call('ZREM', fleet.keyPrefix .. personaIndexName, ticket.key)
          WorkBudget.spend(2 * TICKET_COST)
        end
        QueueIndex.add(ticket)
        if ticket.host then WorkspaceUsage.incrementCounter(fleet, ticket.workspace, 'reserved', 1) end
      end
      WorkBudget.spend(#keys * TICKET_COST)
      return true
    end
  end
  return false
end

-- Returns whether the fleet is converted.
local function migrateFleet(fleetId)
  local encodedState = call('HGET', UNMIGRATED_FLEETS_KEY, fleetId)
  local isStarted = call('HSETNX', shard .. Keys.FLEETS, fleetId, encodedState) == 0
  local fleet = Fleets.get(fleetId)
  if not isStarted then startFleet(fleet) end
  WorkBudget.spend(25)
  while indexPools(fleet) or indexTickets(fleet) do
    if WorkBudget.isExhausted() then return false end
  end
  Fleets.markDirty(fleet).isMigrating = nil
  -- Positions count only the workspace's own tickets in format 2.
  Positions.markDirtyFrom(fleet, Tickets.MIN_ORDER)
  return true
end

-- A string in place of the hash makes a format 1 node's seat scripts fail before they write.
if call('TYPE', FORMAT_1_FLEETS_KEY).ok == 'hash' then call('RENAME', FORMAT_1_FLEETS_KEY, UNMIGRATED_FLEETS_KEY) end
call('SET', FORMAT_1_FLEETS_KEY, 'migrated')

Fleets.allowsMigrating = true
while not WorkBudget.isExhausted() do
  local fleetId = call('HRANDFIELD', UNMIGRATED_FLEETS_KEY)
  if not fleetId then
    local cursor = Sessions.migrateBatch(call('GETDEL', SESSION_CURSOR_KEY) or '0')
    if cursor == '0' then
      call('SET', DataFormat.key, DataFormat.CURRENT_VERSION)
    else
      call('SET', SESSION_CURSOR_KEY, cursor)
    end
    break
  end
  if migrateFleet(fleetId) then call('HDEL', UNMIGRATED_FLEETS_KEY, fleetId) end
end
return { outcome = 'migrating' }
