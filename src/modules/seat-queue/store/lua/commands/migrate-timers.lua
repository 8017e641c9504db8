--[[
  Moves the earliest timers of a set that holds all kinds to the set of each one's kind. There, a
  timer id starts with a kind prefix. The copy may be stale, which is harmless.

  Input:  timerSet
  Result: 0 while timers may remain, otherwise false
  Events: none
  Keys:   timers
]]
--- include ../includes/timers.lua

local BATCH_SIZE = 200
local KINDS_BY_PREFIX = {
  ['claim'] = 'claim-deadline',
  ['idle'] = 'idle-window',
  ['session'] = 'session-timeout',
  ['pod'] = 'pod-ttl',
  ['positions'] = 'position-events',
  ['chores'] = 'fleet-tasks',
}

local source = createTimerSet(input.timerSet)
local rows = call('ZRANGE', source.timersKey, 0, BATCH_SIZE - 1, 'WITHSCORES')
for index = 1, #rows, 2 do
  local sourceId, dueMs = rows[index], rows[index + 1]
  local prefix, timerId = string.match(sourceId, '^(%S+) (.*)$')
  local target = Timers.getSet(KINDS_BY_PREFIX[prefix])
  target.scheduleNoLaterThan(timerId, dueMs)
  local announcedMs = call('ZSCORE', source.announcedKey, sourceId)
  if announcedMs then call('ZADD', target.announcedKey, 'LT', announcedMs, timerId) end
  source.cancel(sourceId)
end
return #rows == BATCH_SIZE * 2 and 0
