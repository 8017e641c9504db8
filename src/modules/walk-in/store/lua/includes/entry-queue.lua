-- Inserts entries into a queue and removes them, keeping every index consistent.
--- include position-log.lua
--- include numbers.lua

local EntryQueue = {
  -- `order` is a sequence number minus `priority` times this. It stays within cjson's 14 digits.
  PRIORITY_STEP = 1e12,
}

-- A new `order` at `side` ('front' or 'back') of the entries with the same priority.
function EntryQueue.createOrder(queue, entry, side)
  local state = queue.state
  state[side] = state[side] + (side == 'front' and -1 or 1)
  return state[side] - (entry.priority or 0) * EntryQueue.PRIORITY_STEP
end

-- Whether moving a queued entry to `order` would change its position.
function EntryQueue.changesPosition(queue, entry, order)
  local low, high = math.min(entry.order, order), math.max(entry.order, order)
  return call('ZCOUNT', queue.keys.queued, low, high) > 1
end

-- Inserts or moves an entry to `order`, and restarts all of its timeouts.
function EntryQueue.insertEntry(queue, entry, order)
  local isMovingForward = false
  if entry.order then
    isMovingForward = order < entry.order and EntryQueue.changesPosition(queue, entry, order)
    PositionLog.flushEntry(queue, entry)
    PositionLog.recordMove(queue, entry.order, order, entry.id)
    queue.confirmationTimers.cancel(entry.id)
  elseif order ~= queue.state.back then
    PositionLog.recordMove(queue, PositionLog.NOT_QUEUED, order)
  end

  queue.length = Queue.getLength(queue) + call('ZADD', queue.keys.queued, order, entry.id)
  call('ZADD', queue.keys.joinTimes, Queue.uptimeClockMs, entry.id)
  if not entry.isInPerson then call('ZADD', queue.keys.heartbeats, nowMs, entry.id) end
  PositionLog.markNotified(queue, entry.id)
  entry.state, entry.order, entry.requestedMs, entry.confirmByMs = 'waiting', order, nil, nil
  Entries.saveChange(queue, entry)
  if isMovingForward then PositionLog.emitMovedForward(queue, entry) end
end

-- Puts a finished entry back at `order`, with its number if that is free.
function EntryQueue.reinsertEntry(queue, entry, order, utcOffsetMs)
  call('ZREM', queue.keys.finished[entry.state], entry.id)
  local number = Numbers.reacquire(queue, entry.number, utcOffsetMs)
  if number ~= entry.number and not entry.transferredFrom then
    entry.label = Numbers.createLabel(queue, number)
  end
  entry.number, entry.requeueCount = number, (entry.requeueCount or 0) + 1
  for _, field in ipairs(Entries.FINISHED_FIELDS) do entry[field] = nil end
  EntryQueue.insertEntry(queue, entry, order)
end

-- Makes the entry the newest one in the index of `finalState`. The caller saves it.
function EntryQueue.indexFinished(queue, entry, finalState)
  if not entry.order then call('ZREM', queue.keys.finished[entry.state], entry.id) end
  -- Scores are unique, so that they can serve as list cursors.
  queue.state.finishedMs = math.max(nowMs, queue.state.finishedMs + 1)
  call('ZADD', queue.keys.finished[finalState], queue.state.finishedMs, entry.id)
  entry.state, entry.order = finalState, nil

  if not queue.state.nextRetentionMs then return end
  local exceedsLimit = call('ZCARD', queue.keys.finished[finalState]) > Entries.MAX_FINISHED_PER_STATE
  queue.state.nextRetentionMs = math.min(queue.state.nextRetentionMs,
    exceedsLimit and nowMs or queue.state.finishedMs + Entries.FINISHED_RETENTION_MS)
end

-- Removes an entry from the queue. `finalState` is also the type of the emitted event, and `data`
-- is both the event's data and added to the entry.
function EntryQueue.finishEntry(queue, entry, finalState, data)
  PositionLog.flushEntry(queue, entry)
  Events.emit(queue, finalState, entry.id, data)
  PositionLog.recordMove(queue, entry.order, PositionLog.NOT_QUEUED, entry.id)
  PositionLog.removeEntry(queue, entry.id)
  queue.length = Queue.getLength(queue) - call('ZREM', queue.keys.queued, entry.id)
  call('ZREM', queue.keys.joinTimes, entry.id)
  call('ZREM', queue.keys.heartbeats, entry.id)
  if entry.confirmByMs then queue.confirmationTimers.cancel(entry.id) end
  Numbers.release(queue, entry.number)

  EntryQueue.indexFinished(queue, entry, finalState)
  entry.finishedMs, entry.requestedMs, entry.confirmByMs = nowMs, nil, nil
  for field, value in pairs(data) do entry[field] = value end
  Entries.saveChange(queue, entry)
  Queue.budgetUsed = Queue.budgetUsed + 10
end
