--[[
  Removes a queued entry with the final state `left`. A finished entry keeps its state.

  Input:  queueId, settings, idempotency? ({ id, ttlMs }), entryId, expectedVersions?,
          removedBy ('customer' or 'staff'), erase (whether to erase its metadata too)
  Result: { outcome, entry }; outcome is done, no_entry, conflict or no_queue
  Events: position_changed, confirmation_required,
          and those of due timeouts (see process-timeouts.lua)
]]
--- include ../includes/transition.lua

return Transition.runOnEntry(input, function(queue, entry)
  if entry.order then
    EntryQueue.finishEntry(queue, entry, 'left', { removedBy = input.removedBy })
  end
  if input.erase and not entry.isErased then
    entry.isErased = true
    Storage.setMetadata(queue, entry, '{}')
    Entries.saveChange(queue, entry)
  end
  return 'done'
end)
