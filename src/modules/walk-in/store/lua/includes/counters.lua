-- Each counter's current entry: the one that it dequeued last, until that is completed.
--- include entries.lua

local Counters = {}

-- Returns whether `entry` was its counter's current entry.
function Counters.unassign(queue, entry)
  local name = entry.counter
  if not name or call('HGET', queue.keys.counterEntries, name) ~= entry.id then return false end
  call('HDEL', queue.keys.counterEntries, name)
  call('ZREM', queue.keys.busyCounters, name)
  return true
end

-- Like `unassign`, and records the end of the service.
function Counters.release(queue, entry)
  if Counters.unassign(queue, entry) then ServiceTimes.recordEnd(queue, entry.counter) end
end

-- The caller releases or reassigns the counter.
function Counters.completeEntry(queue, entry, outcome)
  entry.outcome, entry.completedMs = outcome, entry.completedMs or nowMs
  Entries.saveChange(queue, entry)
end

-- Makes a dequeued entry its counter's current one, and completes the previous one as served.
function Counters.assign(queue, entry)
  local previous = Entries.load(queue, call('HGET', queue.keys.counterEntries, entry.counter))
  if previous and previous.state == 'dequeued' then
    Counters.completeEntry(queue, previous, 'served')
  end
  call('HSET', queue.keys.counterEntries, entry.counter, entry.id)
  call('ZADD', queue.keys.busyCounters, queue.state.finishedMs, entry.counter)
end

-- The current entries of up to `count` counters, newest first.
function Counters.listEntries(queue, count)
  local entries = {}
  for _, name in ipairs(call('ZRANGE', queue.keys.busyCounters, 0, count - 1, 'REV')) do
    local entry = Entries.load(queue, call('HGET', queue.keys.counterEntries, name))
    if entry.state == 'dequeued' then entries[#entries + 1] = entry end
  end
  return entries
end
