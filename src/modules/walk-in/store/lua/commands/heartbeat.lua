--[[
  Records a heartbeat of a queued entry.

  Input:  queueId, settings, entryId
  Result: { outcome, entry }; outcome is done, no_entry, gone or no_queue
  Events: those of due timeouts (see process-timeouts.lua)
]]
--- include ../includes/transition.lua

return Transition.runOnEntry(input, function(queue, entry)
  if not entry.order then return 'gone' end

  writeVolatile(call, 'ZADD', queue.keys.heartbeats, 'XX', nowMs, entry.id)
  return 'done'
end)
