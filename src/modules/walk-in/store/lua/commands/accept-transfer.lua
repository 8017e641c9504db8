--[[
  Step 2 of a transfer, in the target queue: adds the entry, or rejects it. A rejection is stored, so
  every node that resumes the transfer gets the same decision.

  Input:  queueId, settings, entry ({ id, number, label, priority?, isInPerson?, transferredFrom }),
          to ('front' or 'back'), arrival (see arrival.lua)
  Result: { outcome, entry, shardByteCount }; outcome is done, repeated, queue_closed, queue_full,
          storage_full or no_queue
  Events: joined, confirmation_required, and those of due timeouts (see process-timeouts.lua)
]]
--- include ../includes/transition.lua
--- include ../includes/arrival.lua

return Transition.run(input.queueId, input.settings, function(queue)
  local entry = input.entry
  if Entries.load(queue, entry.id) then return 'repeated', entry.id end
  local rejectionKey = Keys.getTransferRejectionKey(queue.id, entry.id)
  local rejection = call('GET', rejectionKey) or Arrival.findRejection(queue, input.arrival)
  if rejection then
    call('SET', rejectionKey, rejection, 'PX', Entries.FINISHED_RETENTION_MS)
    return rejection
  end

  entry.number = Numbers.reacquire(queue, entry.number, input.arrival.utcOffsetMs)
  Arrival.addEntry(queue, entry, input.to, input.arrival)
  return 'done', entry.id
end)
