--[[
  Step 1 of a transfer, in the source queue: gives a queued or dequeued entry the state `transferred`
  with a pending `transfer`, and sets the timer that resumes the transfer after a crash.

  Input:  queueId, settings, idempotency ({ id, ttlMs }), entryId, expectedVersions?,
          transfer ({ queueId, entryId, to }), rejection? (the outcome if the target has no capacity)
  Result: { outcome, entry }; outcome is done, no_entry, gone, conflict, no_queue or `rejection`
  Events: position_changed, confirmation_required,
          and those of due timeouts (see process-timeouts.lua)
]]
--- include ../includes/transition.lua

local RESUME_DELAY_MS = 2000

local function hasSameTransfer(entry)
  return entry.transfer and entry.transfer.queueId == input.transfer.queueId
end

return Transition.runOnEntry(input, function(queue, entry)
  if hasSameTransfer(entry) then return 'done' end
  if not entry.order and entry.state ~= 'dequeued' then return 'gone' end
  if input.rejection then return input.rejection end

  entry.transfer = input.transfer
  entry.transfer.isPending, entry.transfer.previousOrder = true, entry.order
  if entry.order then
    EntryQueue.finishEntry(queue, entry, 'transferred', {})
  else
    entry.calledMs, entry.finishedMs = entry.finishedMs, nowMs
    EntryQueue.indexFinished(queue, entry, 'transferred')
    Entries.saveChange(queue, entry)
  end
  Queue.transferTimers.scheduleAt(queue.id .. ' ' .. entry.id, nowMs + RESUME_DELAY_MS)
  return 'done'
end, hasSameTransfer)
