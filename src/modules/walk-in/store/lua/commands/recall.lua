--[[
  Announces a dequeued entry again.

  Input:  queueId, settings, idempotency ({ id, ttlMs }), entryId, expectedVersions?
  Result: { outcome, entry }; outcome is done, no_entry, invalid_state (it is not dequeued, or is
          completed), conflict or no_queue
  Events: dequeued (with `recall`), and those of due timeouts (see process-timeouts.lua)
]]
--- include ../includes/transition.lua

return Transition.runOnEntry(input, function(queue, entry)
  if entry.state ~= 'dequeued' or entry.outcome then return 'invalid_state' end

  entry.recalledMs, entry.recallCount = nowMs, (entry.recallCount or 0) + 1
  EntryQueue.indexFinished(queue, entry, 'dequeued')
  Entries.saveChange(queue, entry)
  Events.emit(queue, 'dequeued', entry.id, { counter = entry.counter, recall = true })
  return 'done'
end)
