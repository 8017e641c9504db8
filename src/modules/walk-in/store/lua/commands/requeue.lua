--[[
  Reinserts a dequeued or expired entry, or moves a queued one, among the entries of its priority.

  Input:  queueId, settings, idempotency ({ id, ttlMs }), entryId, expectedVersions?,
          to ('front' or 'back'), utcOffsetMs
  Result: { outcome, entry }; outcome is done, no_entry, gone (it left or was transferred),
          queue_full, conflict or no_queue
  Events: position_changed, confirmation_required,
          and those of due timeouts (see process-timeouts.lua)
]]
--- include ../includes/transition.lua

return Transition.runOnEntry(input, function(queue, entry)
  if entry.state == 'left' or entry.state == 'transferred' then return 'gone' end
  if not entry.order and Queue.isFull(queue) then return 'queue_full' end

  local order = EntryQueue.createOrder(queue, entry, input.to)
  if not entry.order then
    Counters.release(queue, entry)
    EntryQueue.reinsertEntry(queue, entry, order, input.utcOffsetMs)
  elseif EntryQueue.changesPosition(queue, entry, order) then
    EntryQueue.insertEntry(queue, entry, order)
  end
  return 'done'
end)
