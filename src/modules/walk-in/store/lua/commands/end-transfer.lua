--[[
  Step 3 of a transfer, in the source queue. If the target accepted the entry, stores where its status
  token leads. Otherwise restores the entry, at its previous order or as dequeued.

  Input:  queueId, settings, entryId, targetEntryId, isAccepted, targetTtlS, utcOffsetMs
  Result: { outcome, entry }; outcome is done, no_entry or no_queue
  Events: confirmation_required, and those of due timeouts (see process-timeouts.lua)
]]
--- include ../includes/transition.lua

return Transition.runOnEntry(input, function(queue, entry)
  local transfer = entry.transfer
  if not (transfer and transfer.isPending and transfer.entryId == input.targetEntryId) then
    return 'done'
  end
  Queue.transferTimers.cancel(queue.id .. ' ' .. entry.id)

  if input.isAccepted then
    entry.transfer = { queueId = transfer.queueId, entryId = transfer.entryId }
    Entries.save(queue, entry)
    Counters.release(queue, entry)
    call('SET', Keys.getRedirectKey(queue.id, entry.id), cjson.encode(entry.transfer),
      'PX', input.targetTtlS * 1000 + Entries.FINISHED_RETENTION_MS)
  elseif transfer.previousOrder then
    EntryQueue.reinsertEntry(queue, entry, transfer.previousOrder, input.utcOffsetMs)
  else
    entry.finishedMs, entry.calledMs, entry.transfer = entry.calledMs, nil, nil
    EntryQueue.indexFinished(queue, entry, 'dequeued')
    Entries.saveChange(queue, entry)
  end
  return 'done'
end)
