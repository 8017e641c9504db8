--[[
  Dequeues the entry `entryId`, or by default the first entry. A repeat whose entry has since been
  requeued dequeues again, because the first dequeue was undone.

  Input:  a list, each with queueId, settings, idempotency ({ id, ttlMs }), entryId?,
          expectedVersions?, counter?
  Result: for each, { outcome, entry }; outcome is done (no entry if the queue is empty), no_entry,
          gone, conflict, no_queue, or retry (overdue entries remain at the front)
  Events: dequeued, position_changed, confirmation_required,
          and those of due timeouts (see process-timeouts.lua)
]]
--- include ../includes/transition.lua

-- Enough to expire 100 overdue entries.
local SKIP_BUDGET = 1000

local function dequeueEntry(queue, entry, counter)
  ServiceRate.recordDequeue(queue, counter)
  EntryQueue.finishEntry(queue, entry, 'dequeued', { counter = counter })
  if counter then Counters.assign(queue, entry) end
  return 'done', entry.id
end

local function dequeueFirst(queue, counter)
  repeat
    local entry = Entries.loadFirst(queue)
    if not entry then return 'done' end
    Timeouts.expireIfOverdue(queue, entry)
    if entry.order then return dequeueEntry(queue, entry, counter) end
  until Queue.budgetUsed >= SKIP_BUDGET
  return 'retry'
end

local function isDequeueInEffect(entry, requeueCount)
  return not entry.order and (entry.requeueCount or 0) == requeueCount
end

return Transition.runEach(input, function(request)
  return Transition.runIdempotent(request, function(queue)
    if not request.entryId then return dequeueFirst(queue, request.counter) end
    return Transition.changeEntry(queue, request, function(entry)
      return entry.order and dequeueEntry(queue, entry, request.counter) or 'gone'
    end)
  end, isDequeueInEffect)
end)
