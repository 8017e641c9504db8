--[[
  Samples for the wait estimator: bounded lists of the fleet's traffic, newest first, and the start
  times of its active sessions. estimation/model/fleet-snapshot.ts describes the samples and
  declares the same limits.
]]
--- include queue-index.lua

local History = {}

do
  local LIST_LIMITS = { sessions = 2048, waits = 2048, reservations = 256, priorityJoins = 512, joins = 512 }
  local POPULATION_PER_WEIGHT, WAITING_PER_JOIN_WEIGHT = 256, 32

  local function getListKey(fleet, listName)
    return fleet.keyPrefix .. Keys.HISTORY .. listName
  end

  local function pushSample(fleet, listName, fields)
    local key = getListKey(fleet, listName)
    call('LPUSH', key, cjson.encode(fields))
    call('LTRIM', key, 0, LIST_LIMITS[listName] - 1)
  end

  -- Samples one duration in `weight`, which grows with `populationSize`: 100,000 expiring tickets
  -- write 1,700 samples.
  local function recordDuration(fleet, listName, populationSize, serialNumber, startMs, isCensored, workspace)
    local weight = 1 + math.floor(populationSize / POPULATION_PER_WEIGHT)
    if serialNumber % weight ~= 0 then return end
    pushSample(fleet, listName, { nowMs, math.max(0, nowMs - startMs), isCensored, weight, workspace })
  end

  -- The time to abandonment is measured up to a ticket's first reservation, which sets `deadlineS`.
  local function recordWait(ticket, isCensored)
    if ticket.deadlineS then return end
    recordDuration(ticket.fleet, 'waits', QueueIndex.countWaiting(ticket.fleet),
      Tickets.getArrivalNumber(ticket), ticket.joinedMs, isCensored)
  end

  -- The key of the active sessions in one pool, or in all pools if `poolId` is nil.
  function History.getActiveSessionsKey(fleet, poolId)
    return fleet.keyPrefix .. Keys.ACTIVE_SESSIONS .. (poolId or '')
  end

  -- Records a new request, whether it was queued or seated immediately.
  function History.recordJoin(usage, priority, persona)
    local fleet = usage.fleet
    if priority > 0 then pushSample(fleet, 'priorityJoins', { nowMs, priority, persona }) end
    -- Every join advances `arrivals` or, if it is seated immediately, `turns`.
    local weight = 1 + math.floor(usage.waiting / WAITING_PER_JOIN_WEIGHT)
    if (fleet.state.arrivals + fleet.state.turns) % weight == 0 then
      pushSample(fleet, 'joins', { nowMs, priority, weight, usage.id, persona })
    end
  end

  -- Call it before setting `ticket.deadlineS`.
  function History.recordReservation(ticket)
    recordWait(ticket, true)
  end

  -- `reason` is 'claimed', 'cancelled', 'idle', 'lapsed' or 'drained'.
  function History.recordExit(ticket, reason)
    recordWait(ticket, reason == 'drained')
  end

  -- `outcome` is 'claimed', 'lapsed', 'abandoned' or 'moved'.
  function History.recordReservationEnd(ticket, outcome)
    if outcome == 'moved' then return end
    -- Only an outage extends a reservation past its window, which says nothing about clients.
    local maxDurationMs = (ticket.fleet.settings.claim_window_s + 1) * 1000
    local durationMs = math.max(0, math.min(nowMs - ticket.reservedMs, maxDurationMs))
    pushSample(ticket.fleet, 'reservations', { durationMs, outcome })
  end

  function History.recordSessionStart(fleet, session)
    local member = session.id .. ' ' .. session.host
    call('ZADD', History.getActiveSessionsKey(fleet), nowMs, member)
    call('ZADD', History.getActiveSessionsKey(fleet, session.pool), nowMs, member)
  end

  function History.recordSessionEnd(fleet, session, reason)
    local member = session.id .. ' ' .. session.host
    call('ZREM', History.getActiveSessionsKey(fleet), member)
    call('ZREM', History.getActiveSessionsKey(fleet, session.pool), member)
    local serialNumber = tonumber(string.sub(session.id, -6), 16)
    local isCensored = reason == 'max_duration' or reason == 'pod_lost'
    recordDuration(fleet, 'sessions', fleet.state.seated, serialNumber, session.startedMs, isCensored,
      session.workspace)
  end

  -- Returns each list as JSON text, so that Redis need not decode thousands of samples.
  function History.readLists(fleet)
    local lists = {}
    for listName in pairs(LIST_LIMITS) do
      local samples = call('LRANGE', getListKey(fleet, listName), 0, -1)
      lists[listName] = '[' .. table.concat(samples, ',') .. ']'
    end
    return lists
  end

  function History.deleteLists(fleet)
    for listName in pairs(LIST_LIMITS) do call('DEL', getListKey(fleet, listName)) end
  end
end
