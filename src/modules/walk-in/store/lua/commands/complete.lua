--[[
  Records or corrects the outcome of a dequeued entry, and frees its counter.

  Input:  queueId, settings, idempotency ({ id, ttlMs }), entryId, expectedVersions?,
          outcome ('served' or 'no_show')
  Result: { outcome, entry }; outcome is done, no_entry, invalid_state (it is not dequeued),
          conflict or no_queue
  Events: those of due timeouts (see process-timeouts.lua)
]]
--- include ../includes/transition.lua

return Transition.runOnEntry(input, function(queue, entry)
  if entry.state ~= 'dequeued' then return 'invalid_state' end

  if entry.outcome ~= input.outcome then Counters.completeEntry(queue, entry, input.outcome) end
  Counters.release(queue, entry)
  return 'done'
end)
