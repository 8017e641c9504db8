-- Allocates entries' display numbers, which restart each day.
--- include queue.lua

local Numbers = {}

-- Acquires the day's next number that no queued entry has. Lua has no time zone data, so the caller
-- passes the queue's UTC offset.
function Numbers.acquireNext(queue, utcOffsetMs)
  local state, key = queue.state, queue.keys.numbers
  local day = math.floor((nowMs + utcOffsetMs) / 86400000)
  if day > state.day then state.day, state.number = day, 0 end

  local freeNumber = call('BITPOS', key, 0, state.number + 1, -1, 'BIT')
  if freeNumber <= 0 then freeNumber = math.max(state.number + 1, call('STRLEN', key) * 8) end
  call('SETBIT', key, freeNumber, 1)
  state.number = freeNumber
  return freeNumber
end

-- Acquires `number` again, or the next number if another entry has it.
function Numbers.reacquire(queue, number, utcOffsetMs)
  if call('SETBIT', queue.keys.numbers, number, 1) == 0 then return number end
  return Numbers.acquireNext(queue, utcOffsetMs)
end

function Numbers.release(queue, number)
  call('SETBIT', queue.keys.numbers, number, 0)
  if Queue.getLength(queue) == 0 then call('DEL', queue.keys.numbers) end
end

-- Returns nil without a prefix: the label is then the number.
function Numbers.createLabel(queue, number)
  return queue.settings.numberPrefix and queue.settings.numberPrefix .. number
end
