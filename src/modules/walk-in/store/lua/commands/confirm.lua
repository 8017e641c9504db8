--[[
  Confirms an entry after `confirmation_required`, and records a heartbeat.

  Input:  queueId, settings, entryId, expectedVersions?
  Result: { outcome, entry }; outcome is done, no_entry, gone, not_confirmable, conflict or no_queue
  Events: those of due timeouts (see process-timeouts.lua)
]]
--- include ../includes/transition.lua

return Transition.runOnEntry(input, function(queue, entry)
  if not entry.order then return 'gone' end
  if entry.state == 'waiting' then return 'not_confirmable' end

  Confirmation.endRequest(queue, entry, 'confirmed')
  call('ZADD', queue.keys.heartbeats, 'XX', nowMs, entry.id)
  return 'done'
end)
