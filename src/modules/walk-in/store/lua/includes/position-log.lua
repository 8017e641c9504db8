--[[
  Emits `position_changed` for every forward move, at a cost to the causing request that does not
  depend on the queue's length.

  A move is one record: an entry went `from` one order `to` another, either of which may be
  NOT_QUEUED. A sweep then scans the queue in batches and emits each entry's pending changes,
  deriving its past positions from its current one. Before any other event of an entry,
  `flushEntry` emits its pending changes, so its events stay in order and `dequeued` never waits
  for a sweep.

  `keys.positionLog` holds the `list` of moves, each with a `serial`, and for the sweep in progress
  the `cursor` (the last order visited) and `sweepSerial` (the last move that the sweep covers).
  `keys.notifiedSerials` holds the last serial emitted for each entry. Both keys exist only while
  changes are pending.
]]
--- include events.lua

local PositionLog = { NOT_QUEUED = math.huge }

do
  -- Past either bound the receiver is over 10,000 events behind, and gets newest positions only.
  local MAX_MOVES = 400
  local MAX_PENDING_EVENTS = 100000

  local function loadLog(queue)
    if not queue.positionLog then
      local stored = call('GET', queue.keys.positionLog)
      queue.positionLog = stored and Codecs.positionLog.decode(stored) or { list = {}, serial = 0 }
    end
    return queue.positionLog
  end

  local function isBacklogged(log)
    local pendingEventCount = 0
    for _, move in ipairs(log.list) do
      pendingEventCount = pendingEventCount + move.affectedCount
      if pendingEventCount > MAX_PENDING_EVENTS then return true end
    end
    return false
  end

  -- `move` is a pace (see service-rate.lua), with `atMs` unless the move is being made now.
  local function emitPositionChanged(queue, id, position, move)
    if position > (queue.settings.positionsWithin or position) then return end
    local waitS = ServiceRate.estimateWaitS(move, position)
    local data = { position = position, waitS = waitS }
    Events.emit(queue, 'position_changed', id, data, move.atMs)
  end

  local function emitChanges(queue, id, order, position, notifiedSerial, newestOnly)
    local list, forwardMoves = queue.positionLog.list, {}
    for index = #list, 1, -1 do
      local move = list[index]
      if move.serial <= notifiedSerial then break end
      local positionsGained = (move.from < order and 1 or 0) - (move.to < order and 1 or 0)
      if positionsGained == 1 then
        forwardMoves[#forwardMoves + 1] = { position, move }
        if newestOnly then break end
      end
      position = position + positionsGained
      Queue.budgetUsed = Queue.budgetUsed + 0.05
    end
    for index = #forwardMoves, 1, -1 do
      emitPositionChanged(queue, id, unpack(forwardMoves[index]))
    end
  end

  -- Records a move, before it is made. `entryId` is required unless `from` is NOT_QUEUED.
  function PositionLog.recordMove(queue, from, to, entryId)
    local log, affectedCount = loadLog(queue), 0
    if from < to and Events.hasSubscriber(queue, 'position_changed') then
      local lastPosition = math.min(Queue.getLength(queue) - 1, queue.settings.positionsWithin or math.huge)
      affectedCount = lastPosition - Entries.getPosition(queue, entryId) + 1
    end
    -- A move that emits no event is still needed to derive the positions of earlier moves.
    if affectedCount <= 0 and #log.list == 0 then return end

    local pace = ServiceRate.getPace(queue)
    log.serial = log.serial + 1
    table.insert(log.list, {
      serial = log.serial,
      from = from,
      to = to,
      affectedCount = math.max(0, affectedCount),
      atMs = nowMs,
      intervalMs = pace.intervalMs,
      offsetMs = pace.offsetMs,
      changes = pace.changes,
    })
    if #log.list > MAX_MOVES then
      local oldest, next = table.remove(log.list, 1), log.list[1]
      if oldest.from < oldest.to then
        next.from, next.to = math.min(oldest.from, next.from), PositionLog.NOT_QUEUED
      end
    end
  end

  -- Marks every logged move as emitted for the entry, as when it has just been inserted.
  function PositionLog.markNotified(queue, id)
    local log = loadLog(queue)
    if #log.list > 0 then call('HSET', queue.keys.notifiedSerials, id, log.serial) end
  end

  function PositionLog.flushEntry(queue, entry)
    local log = loadLog(queue)
    if #log.list == 0 then return end
    local notifiedSerial = tonumber(call('HGET', queue.keys.notifiedSerials, entry.id)) or 0
    local position = Entries.getPosition(queue, entry.id)
    emitChanges(queue, entry.id, entry.order, position, notifiedSerial, isBacklogged(log))
    PositionLog.markNotified(queue, entry.id)
  end

  -- For a queued entry that has itself been moved forward.
  function PositionLog.emitMovedForward(queue, entry)
    local position = Entries.getPosition(queue, entry.id)
    emitPositionChanged(queue, entry.id, position, ServiceRate.getPace(queue))
  end

  function PositionLog.removeEntry(queue, id)
    if #loadLog(queue).list > 0 then call('HDEL', queue.keys.notifiedSerials, id) end
  end

  local function beginSweep(log)
    log.sweepSerial, log.cursor = log.serial, PositionLog.NOT_QUEUED
    for _, move in ipairs(log.list) do log.cursor = math.min(log.cursor, move.from) end
  end

  local function endSweep(log)
    local remainingMoves = {}
    for _, move in ipairs(log.list) do
      if move.serial > log.sweepSerial then remainingMoves[#remainingMoves + 1] = move end
    end
    log.list, log.sweepSerial, log.cursor = remainingMoves, nil, nil
  end

  -- Emits the changes of the sweep's next entries. Returns false if no affected entry remains.
  local function sweepBatch(queue, log, budgetLimit)
    local count = math.ceil(budgetLimit - Queue.budgetUsed)
    local rows = call('ZRANGE', queue.keys.queued, '(' .. log.cursor, '+inf', 'BYSCORE',
      'LIMIT', 0, count, 'WITHSCORES')
    if #rows == 0 then return false end
    local aheadCount = Entries.getPosition(queue, rows[1]) - 1
    if aheadCount >= (queue.settings.positionsWithin or math.huge) + #log.list then return false end

    local ids, serialUpdates, newestOnly = {}, {}, isBacklogged(log)
    for index = 1, #rows / 2 do ids[index] = rows[index * 2 - 1] end
    local notifiedSerials = call('HMGET', queue.keys.notifiedSerials, unpack(ids))
    local serial = tostring(log.serial)
    for index, id in ipairs(ids) do
      log.cursor = tonumber(rows[index * 2])
      local notifiedSerial = tonumber(notifiedSerials[index]) or 0
      emitChanges(queue, id, log.cursor, aheadCount + index, notifiedSerial, newestOnly)
      serialUpdates[index * 2 - 1], serialUpdates[index * 2] = id, serial
      Queue.budgetUsed = Queue.budgetUsed + 0.5
      if Queue.budgetUsed >= budgetLimit then break end
    end
    call('HSET', queue.keys.notifiedSerials, unpack(serialUpdates))
    return true
  end

  local function saveLog(queue, log)
    call('SET', queue.keys.positionLog, Codecs.positionLog.encode(log))
  end

  -- Sweeps until the work is done or `budget` is exhausted, and schedules a timer for the rest.
  function PositionLog.emitPending(queue, budget)
    local log, budgetLimit = loadLog(queue), Queue.budgetUsed + budget
    if #log.list == 0 then return end
    while #log.list > 0 and Queue.budgetUsed < budgetLimit do
      if not log.cursor then beginSweep(log) end
      if not sweepBatch(queue, log, budgetLimit) then endSweep(log) end
    end

    if #log.list == 0 then
      return call('UNLINK', queue.keys.positionLog, queue.keys.notifiedSerials)
    end
    saveLog(queue, log)
    Queue.positionTimers.scheduleNoLaterThan(queue.id, nowMs)
  end

  -- Saves the log without emitting, for the next `emitPending`.
  function PositionLog.deferPending(queue)
    if #loadLog(queue).list > 0 then saveLog(queue, queue.positionLog) end
    Queue.positionTimers.cancel(queue.id)
  end
end
