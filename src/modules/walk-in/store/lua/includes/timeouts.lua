--[[
  A queue's timeouts. Each kind checks only the entry that would expire first, so a queue needs one
  timer, and a settings change rewrites no entry. `state.nextTimeoutMs` and `state.nextRetentionMs`
  are lower bounds of the next due times, which save a request from reading every index.
]]
--- include confirmation.lua
--- include counters.lua
--- include storage.lua

local Timeouts = {}

do
  -- Stands for "never" in the stored state, since JSON has no infinity.
  local NEVER_MS = 9e13

  local function expireEntry(queue, entry, reason)
    EntryQueue.finishEntry(queue, entry, 'expired', { reason = reason })
  end

  local function getTtlDeadlineMs(queue, joinedUptimeMs)
    return joinedUptimeMs + Uptime.downMs + queue.settings.ttlS * 1000
  end

  local function getHeartbeatDeadlineMs(queue, lastHeartbeatMs)
    lastHeartbeatMs = math.max(lastHeartbeatMs, queue.state.heartbeatSetMs or 0)
    return Uptime.getIdleDeadlineMs(lastHeartbeatMs, queue.settings.heartbeatS)
  end

  -- Each of these returns when its next timeout is due, if ever, and a function that enforces it.

  local function getTtlTimeout(queue)
    local id, joinedUptimeMs = Queue.getFirstMember(queue.keys.joinTimes)
    if not id then return end
    return getTtlDeadlineMs(queue, joinedUptimeMs),
      function() expireEntry(queue, Entries.load(queue, id), 'ttl') end
  end

  local function getHeartbeatTimeout(queue)
    if not queue.settings.heartbeatS then return end
    local id, lastHeartbeatMs = Queue.getFirstMember(queue.keys.heartbeats)
    if not id then return end
    return getHeartbeatDeadlineMs(queue, lastHeartbeatMs),
      function() expireEntry(queue, Entries.load(queue, id), 'heartbeat') end
  end

  local function getConfirmationTimeout(queue)
    if call('EXISTS', queue.confirmationTimers.timersKey) == 0 then return end
    return queue.confirmationTimers.getNextDueMs(), function()
      queue.confirmationTimers.processDue(1, function(id)
        Confirmation.handleTimer(queue, Entries.load(queue, id))
      end)
    end
  end

  local function createRetentionKind(state)
    return function(queue)
      local id, finishedMs = Queue.getFirstMember(queue.keys.finished[state])
      if not id then return end
      local exceedsLimit = call('ZCARD', queue.keys.finished[state]) > Entries.MAX_FINISHED_PER_STATE
      return exceedsLimit and nowMs or finishedMs + Entries.FINISHED_RETENTION_MS, function()
        call('ZREM', queue.keys.finished[state], id)
        local entry = Entries.load(queue, id)
        Counters.unassign(queue, entry)
        Storage.deleteEntry(queue, entry)
      end
    end
  end

  local EXPIRY_KINDS = { getTtlTimeout, getHeartbeatTimeout, getConfirmationTimeout }
  local KINDS = { unpack(EXPIRY_KINDS) }
  for _, state in ipairs(Entries.FINISHED_STATES) do
    table.insert(KINDS, createRetentionKind(state))
  end

  -- The earliest timeout of these kinds, its enforcer, and the kinds that have one due.
  local function findEarliest(queue, kinds)
    local earliestMs, enforce, dueKinds = NEVER_MS, nil, {}
    for _, kind in ipairs(kinds) do
      local dueMs, action = kind(queue)
      if dueMs and dueMs <= nowMs then table.insert(dueKinds, kind) end
      if dueMs and dueMs < earliestMs then earliestMs, enforce = dueMs, action end
    end
    return earliestMs, enforce, dueKinds
  end

  -- Enforces what is due, earliest first, until the budget is exhausted. In that case it sets
  -- `queue.mayHaveOverdue`.
  function Timeouts.processDue(queue, budget)
    local budgetLimit, kinds = Queue.budgetUsed + budget, KINDS
    queue.state.nextRetentionMs = nil
    while Queue.budgetUsed < budgetLimit and not Uptime.isDown do
      local dueMs, enforce, dueKinds = findEarliest(queue, kinds)
      if dueMs > nowMs then return end
      enforce()
      Queue.budgetUsed, kinds = Queue.budgetUsed + 5, dueKinds
    end
    queue.mayHaveOverdue = not Uptime.isDown
  end

  -- False if nothing can be due. An outage renews confirmations, whatever their deadline.
  function Timeouts.mayBeDue(queue)
    return nowMs >= (queue.state.nextTimeoutMs or 0) or queue.state.resumedMs ~= Uptime.resumedMs
  end

  -- Expires a queued entry whose timeout is due, but was not reached by `processDue`.
  function Timeouts.expireIfOverdue(queue, entry)
    if not (queue.mayHaveOverdue and entry.order) then return end
    local joinedUptimeMs = tonumber(call('ZSCORE', queue.keys.joinTimes, entry.id))
    local lastHeartbeatMs = queue.settings.heartbeatS
      and tonumber(call('ZSCORE', queue.keys.heartbeats, entry.id))
    if getTtlDeadlineMs(queue, joinedUptimeMs) <= nowMs then
      expireEntry(queue, entry, 'ttl')
    elseif lastHeartbeatMs and getHeartbeatDeadlineMs(queue, lastHeartbeatMs) <= nowMs then
      expireEntry(queue, entry, 'heartbeat')
    elseif entry.confirmByMs and entry.confirmByMs <= nowMs then
      Confirmation.handleTimer(queue, entry)
    end
  end

  -- Whether the timer is still pending, and no later than any timeout that this script can have
  -- added. `processDue` clears `nextRetentionMs`, and a settings change clears `nextTimeoutMs`.
  local function isTimerEarlyEnough(queue)
    local state, settings = queue.state, queue.settings
    if settings.confirmationS or not state.nextRetentionMs or Timeouts.mayBeDue(queue) then
      return false
    end
    local minTimeoutS = math.min(settings.ttlS, settings.heartbeatS or math.huge)
    return state.nextTimeoutMs <= math.min(state.nextRetentionMs, nowMs + minTimeoutS * 1000)
  end

  -- Schedules the queue's timer no later than its earliest timeout. Returns whether that is due.
  function Timeouts.scheduleNext(queue)
    if isTimerEarlyEnough(queue) then return false end
    local state = queue.state
    state.nextRetentionMs = state.nextRetentionMs
      or findEarliest(queue, { unpack(KINDS, #EXPIRY_KINDS + 1) })
    local dueMs = math.min(state.nextRetentionMs, (findEarliest(queue, EXPIRY_KINDS)))
    state.nextTimeoutMs, state.resumedMs = dueMs, Uptime.resumedMs
    if dueMs == NEVER_MS then
      Queue.timeoutTimers.cancel(queue.id)
    elseif call('EXISTS', queue.confirmationTimers.timersKey) == 1 then
      Queue.timeoutTimers.setAnnouncedDeadline(queue.id, dueMs)
    else
      Queue.timeoutTimers.scheduleAt(queue.id, dueMs)
    end
    return dueMs <= nowMs
  end
end
