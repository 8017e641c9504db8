--[[
  A named set of timers on this shard, stored as a sorted set of timer ids by due time. A timer only
  triggers a check: its handler decides from the stored data, so an early, late or stale timer is
  harmless. A timer id is any string.
]]
--- include uptime.lua

-- The timers that a failure of this script would postpone, and how many handlers are running.
local firedTimers, handlerDepth = {}, 0

-- Postpones the timer whose handler failed, so that it does not block later ones. If a deferred
-- write failed, each fired timer may be the cause, and the random delays separate their retries.
local function postponeFailedTimers(message)
  local MIN_DELAY_MS, MAX_DELAY_MS = 5000, 10000
  for index = handlerDepth > 0 and #firedTimers or 1, #firedTimers do
    local set, timerId = unpack(firedTimers[index])
    set.scheduleAt(timerId, nowMs + math.random(MIN_DELAY_MS, MAX_DELAY_MS))
    call('ZADD', set.announcedKey, 'XX', nowMs, timerId)
  end
  local set, timerId = unpack(firedTimers[#firedTimers])
  return 'POSTPONED timer "' .. timerId .. '" of ' .. set.timersKey .. ' after: ' .. message
end

local function createTimerSet(name)
  local timersKey = shard .. 'deadlines:' .. name
  -- The timers whose deadline was sent to a client, by the time at which it was sent.
  local announcedKey = shard .. 'promises:' .. name
  local self = { timersKey = timersKey, announcedKey = announcedKey }

  function self.scheduleAt(timerId, dueMs)
    call('ZADD', timersKey, dueMs, timerId)
  end

  -- Like `scheduleAt`, but keeps an existing earlier due time.
  function self.scheduleNoLaterThan(timerId, dueMs)
    call('ZADD', timersKey, 'LT', dueMs, timerId)
  end

  -- Schedules a deadline that a client receives. It also fires when an outage ends, to be renewed.
  function self.setAnnouncedDeadline(timerId, dueMs)
    self.scheduleAt(timerId, dueMs)
    call('ZADD', announcedKey, nowMs, timerId)
  end

  function self.cancel(timerId)
    call('ZREM', timersKey, timerId)
    call('ZREM', announcedKey, timerId)
  end

  function self.cancelAll()
    call('UNLINK', timersKey, announcedKey)
  end

  local function findFirst(key, maxScore)
    return call('ZRANGE', key, '-inf', maxScore, 'BYSCORE', 'LIMIT', 0, 1)[1]
  end

  -- The earliest due time, or false if the set is empty.
  function self.getNextDueMs()
    if findFirst(announcedKey, Uptime.resumedMs - 1) then return nowMs end
    return tonumber(call('ZRANGE', timersKey, 0, 0, 'WITHSCORES')[2]) or false
  end

  -- Fires due timers, earliest first, until `budget` is exhausted. Returns `getNextDueMs()`, or 0
  -- if more timers are already due.
  -- `handleTimer(timerId)` reschedules the timer if needed, and may return its cost (default 1).
  function self.processDue(budget, handleTimer)
    while budget > 0 and not Uptime.isDown do
      local timerId = findFirst(announcedKey, Uptime.resumedMs - 1) or findFirst(timersKey, nowMs)
      if not timerId then break end
      if handlerDepth == 0 then firedTimers[#firedTimers + 1] = { self, timerId } end
      UndoLog.afterRollback, handlerDepth = postponeFailedTimers, handlerDepth + 1
      self.cancel(timerId)
      budget = budget - (handleTimer(timerId) or 1)
      handlerDepth = handlerDepth - 1
    end
    local nextMs = self.getNextDueMs()
    return nextMs and nextMs <= nowMs and not Uptime.isDown and 0 or nextMs
  end

  return self
end
