--[[
  Reads the oldest rows of workspaces' visit streams (see visit-log.lua). Each workspace gets an
  equal part of a batch, so one's drain does not delay another's history. The rows stay until
  ack-visits.lua, and other callers skip those workspaces for LEASE_MS.

  Input:  workspace (optional): reads only that one, whether or not it is due
  Result: redisMs; batches: a `VisitBatch` (see usage-scripts.ts) for each workspace; hasMore: whether a
          limit was reached
  Events: none
  Keys:   visit keys; reads timers
]]
--- include ../includes/keys.lua
--- include ../includes/timers.lua

local MAX_WORKSPACES, MAX_ROWS, LEASE_MS, MAX_LATENESS_MS = 50, 100, 2000, 100
local scheduleKey, batches = shard .. Keys.VISIT_SCHEDULE, {}

-- A mass expiry or a drain goes first: its rows can wait in their stream, and its events cannot.
local isShardBusy = Timers.getSet('fleet-tasks').getNextDueMs()
  or (Timers.getSet('idle-window').getNextDueMs() or nowMs) < nowMs - MAX_LATENESS_MS
if isShardBusy and not input.workspace then return { batches = batches, redisMs = redisMs, hasMore = false } end

local workspaces = input.workspace and { input.workspace }
  or call('ZRANGE', scheduleKey, '-inf', redisMs, 'BYSCORE', 'LIMIT', 0, MAX_WORKSPACES)
local rowLimit, hasMore = math.ceil(MAX_ROWS / math.max(1, #workspaces)), #workspaces == MAX_WORKSPACES
for index, workspace in ipairs(workspaces) do
  local entries = call('XRANGE', shard .. Keys.VISITS .. workspace, '-', '+', 'COUNT', rowLimit)
  hasMore = hasMore or #entries == rowLimit
  for entryIndex, entry in ipairs(entries) do entries[entryIndex] = { entry[1], entry[2][2] } end
  batches[index] = { workspace = workspace, entries = entries }
  call('ZADD', scheduleKey, 'XX', redisMs + LEASE_MS, workspace)
end
return { batches = batches, redisMs = redisMs, hasMore = hasMore }
