-- The steps that every state change of a queue shares: load, apply due timeouts, change, commit.
--- include timeouts.lua

local Transition = {}

do
  -- The extra work that one request may do: enough to emit all position changes of a short queue.
  local REQUEST_BUDGET = 40

  -- Schedules the queue's timers, emits the events that follow from a change, and saves its state.
  function Transition.commit(queue)
    if Timeouts.scheduleNext(queue) then
      -- More entries are about to expire, and need no `position_changed` event first.
      PositionLog.deferPending(queue)
    else
      if Confirmation.requestFromHead(queue) then Timeouts.scheduleNext(queue) end
      PositionLog.emitPending(queue, REQUEST_BUDGET)
    end
    ServiceRate.updateTimer(queue)
    Queue.save(queue)
  end

  -- `applyChange(queue)` returns an outcome and an optional entry id. Returns { outcome, entry };
  -- the outcome is 'no_queue' if the queue was deleted.
  function Transition.run(queueId, settings, applyChange)
    local queue = Queue.load(queueId, settings)
    if not queue then return { outcome = 'no_queue' } end
    if Timeouts.mayBeDue(queue) then Timeouts.processDue(queue, REQUEST_BUDGET) end
    local outcome, entryId = applyChange(queue)
    Transition.commit(queue)
    return {
      outcome = outcome,
      entry = Entries.loadWithMetadata(queue, entryId),
      shardByteCount = queue.shardByteCount,
    }
  end

  -- Returns the result of `handleRequest` for each of `requests`, which share one script call.
  function Transition.runEach(requests, handleRequest)
    local results = {}
    for index, request in ipairs(requests) do results[index] = handleRequest(request) end
    return results
  end

  local function saveIdempotencyRecord(queue, key, record, idempotency)
    call('SET', key, record, 'PX', idempotency.ttlMs)
    if not idempotency.maxCount then return end
    local listKey = Keys.getIdempotencyListKey(queue.settings.workspace)
    if call('RPUSH', listKey, key) > idempotency.maxCount then call('UNLINK', call('LPOP', listKey)) end
    call('PEXPIRE', listKey, idempotency.ttlMs)
  end

  -- Like `run` for `request` ({ queueId, settings, idempotency? }), but a repeat of `idempotency.id`
  -- within `idempotency.ttlMs` skips `applyChange` and returns the same entry. The exception is a
  -- change for which `isInEffect(entry, requeueCount at the time)` is false.
  function Transition.runIdempotent(request, applyChange, isInEffect)
    return Transition.run(request.queueId, request.settings, function(queue)
      if not request.idempotency then return applyChange(queue) end
      local key = Keys.getIdempotencyKey(queue.id, request.idempotency.id)
      local previousEntryId, requeueCount = string.match(call('GET', key) or '', '(%S+) ?(%d*)')
      if previousEntryId then
        local entry = Entries.load(queue, previousEntryId)
        if not entry then return 'no_entry' end
        if not isInEffect or isInEffect(entry, tonumber(requeueCount) or 0) then
          return 'done', entry.id
        end
      end

      local outcome, entryId = applyChange(queue)
      if outcome == 'done' and entryId then
        local record = entryId .. ' ' .. (Entries.loadSaved(queue, entryId).requeueCount or 0)
        saveIdempotencyRecord(queue, key, record, request.idempotency)
      end
      return outcome, entryId
    end)
  end

  local function hasExpectedVersion(entry, expectedVersions)
    for _, version in ipairs(expectedVersions or { '*' }) do
      if version == '*' or version == tostring(entry.revision or 0) then return true end
    end
    return false
  end

  -- Calls `applyChange(entry)` for `request.entryId`, if it has one of `request.expectedVersions`.
  -- Returns the outcome and the entry id.
  function Transition.changeEntry(queue, request, applyChange)
    local entry = Entries.load(queue, request.entryId)
    if not entry then return 'no_entry' end
    Timeouts.expireIfOverdue(queue, entry)
    if not hasExpectedVersion(entry, request.expectedVersions) then return 'conflict', entry.id end
    return (applyChange(entry)), entry.id
  end

  -- `runIdempotent` and `changeEntry` combined. `applyChange(queue, entry)` returns the outcome.
  function Transition.runOnEntry(request, applyChange, isInEffect)
    return Transition.runIdempotent(request, function(queue)
      return Transition.changeEntry(queue, request, function(entry)
        return applyChange(queue, entry)
      end)
    end, isInEffect)
  end
end
