--[[
  A fleet has an `id`, a `keyPrefix`, its `settings` (a copy from SQL) and its stored `state`:

    revision                the SQL revision of `settings`
    version                 incremented by each script that modifies the state
    arrivals                count of tickets ever enqueued
    seats, wildcardSeats    capacity of all pods; of pods that accept any persona
    free, seated, reserved  seat counts
    subscribedCount         tickets that receive position events
    <partition><index name> four fleet-wide ticket counts (queue-index.lua)
    turns                   see workspace-usage.lua
    waitingWorkspaces       count of workspaces that have a waiting ticket
    waitingDemand           count of waiting tickets that `max_seats` would allow a seat
    soleWorkspace, rankingCursor                             see workspace-ranking.lua
    lastGroupId, isRegrouping                                see persona-graph.lua
    opensAtMs, drawSecret, isRedrawing                       see opening-draw.lua
    tokenCredit, tokenCreditMs, admittedCount, admittedS     see admission-schedule.lua
    isMigrating                                              see migrate-format.lua
    drains, lastDrain       see ticket-scan.lua and drain.lua
    dirtyFromOrder, sweepCursor                              see positions.lua
    hasPendingAssignment, scanCursor, sessionCursor, closed  see fleet-tasks.lua
]]
--- include ../../../../../infrastructure/redis/lua/data-format.lua
--- include hash-store.lua
--- include keys.lua

local Fleets = {}

do
  local store = HashStore.createStore(shard .. Keys.FLEETS, HashStore.createMapCodec({
    wildcardSeats = 'openSeats',
    subscribedCount = 'followed',
    dirtyFromOrder = 'movedFrom',
    sweepCursor = 'sweepFrom',
    hasPendingAssignment = 'unfilled',
    scanCursor = 'walkCursor',
  }))
  local fleetsById = {}

  function Fleets.getKeyPrefix(id)
    return shard .. id .. ':'
  end

  -- Returns the fleet, or nil if Redis lacks it or its revision is below `minRevision` (optional).
  function Fleets.get(id, minRevision)
    local fleet = fleetsById[id]
    if not fleet then
      local state = HashStore.get(store, id)
      local isUnreadable = state and state.isMigrating or not state and not DataFormat.ensureCurrent()
      if isUnreadable and not Fleets.allowsMigrating then
        error({ err = 'LOADING The shard is not in data format ' .. DataFormat.CURRENT_VERSION .. '.' })
      end
      if not state then return nil end
      fleet = {
        id = id, keyPrefix = Fleets.getKeyPrefix(id), state = state, settings = state.settings,
        stores = {},
      }
      fleetsById[id] = fleet
    end
    if fleet.state.revision >= (minRevision or 0) then return fleet end
  end

  -- The counters that describe the indexes, for empty indexes.
  function Fleets.createQueueCounters()
    return {
      turns = 0, waitingWorkspaces = 0, waitingDemand = 0, lastGroupId = 0,
      [Keys.WAITING .. Keys.NO_PERSONA_INDEX] = 0, [Keys.WAITING .. Keys.ANY_PERSONA_INDEX] = 0,
      [Keys.RESERVED .. Keys.NO_PERSONA_INDEX] = 0, [Keys.RESERVED .. Keys.ANY_PERSONA_INDEX] = 0,
    }
  end

  function Fleets.create(id)
    local state = Fleets.createQueueCounters()
    state.revision, state.version, state.arrivals, state.subscribedCount = 0, 0, 0, 0
    state.seats, state.wildcardSeats, state.free, state.seated, state.reserved = 0, 0, 0, 0, 0
    HashStore.put(store, id, state)
    return Fleets.get(id)
  end

  -- Returns `fleet.state` for modification, and increments its `version` once per script.
  function Fleets.markDirty(fleet)
    if not fleet.isDirty then
      fleet.isDirty, fleet.state.version = true, fleet.state.version + 1
      HashStore.put(store, fleet.id, fleet.state)
    end
    return fleet.state
  end

  function Fleets.incrementCounter(fleet, counter, delta)
    local state = fleet.isDirty and fleet.state or Fleets.markDirty(fleet)
    state[counter] = state[counter] + delta
  end

  function Fleets.isBeforeOpening(fleet)
    return nowMs < (fleet.state.opensAtMs or 0)
  end

  function Fleets.delete(fleet)
    HashStore.put(store, fleet.id, false)
    fleetsById[fleet.id] = nil
  end

  -- Returns the HashStore of one of the fleet's hashes. `keyName` is a member of `Keys`.
  function Fleets.getStore(fleet, keyName, codec)
    local stores = fleet.stores
    if not stores[keyName] then
      stores[keyName] = HashStore.createStore(fleet.keyPrefix .. keyName, codec, fleet)
    end
    return stores[keyName]
  end
end
