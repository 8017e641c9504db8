--[[
  Adds an entry behind those with at least its priority. If `entryId` exists, the join is a repeat,
  and corrects that entry's metadata and priority.

  Input:  a list, each with queueId, settings, entryId, priority?, isInPerson?,
          arrival (see arrival.lua)
  Result: for each, { outcome, entry, shardByteCount }; outcome is done, repeated, queue_closed,
          queue_full, storage_full or no_queue
  Events: joined, confirmation_required (if it is first), position_changed (after a correction),
          and those of due timeouts (see process-timeouts.lua)
]]
--- include ../includes/transition.lua
--- include ../includes/arrival.lua

local function correctEntry(queue, entry, request)
  local arrival = request.arrival
  if not entry.isErased and call('HGET', queue.keys.metadata, entry.id) ~= arrival.metadata then
    if not Storage.hasCapacity(queue, entry, arrival.metadata, arrival.maxShardBytes) then
      return 'storage_full'
    end
    Storage.setMetadata(queue, entry, arrival.metadata)
    Entries.saveChange(queue, entry)
  end
  if entry.order and (entry.priority ~= request.priority or entry.isInPerson ~= request.isInPerson) then
    local priorityChange = (request.priority or 0) - (entry.priority or 0)
    entry.priority, entry.isInPerson = request.priority, request.isInPerson
    call('ZREM', queue.keys.heartbeats, entry.id)
    local joinedUptimeMs = call('ZSCORE', queue.keys.joinTimes, entry.id)
    EntryQueue.insertEntry(queue, entry, entry.order - priorityChange * EntryQueue.PRIORITY_STEP)
    -- A correction does not restart `ttlS`, which an anonymous client could otherwise renew.
    call('ZADD', queue.keys.joinTimes, joinedUptimeMs, entry.id)
  end
  return 'repeated', entry.id
end

return Transition.runEach(input, function(request)
  return Transition.run(request.queueId, request.settings, function(queue)
    local existingEntry = Entries.load(queue, request.entryId)
    if existingEntry then return correctEntry(queue, existingEntry, request) end
    local arrival = request.arrival
    local rejection = Arrival.findRejection(queue, arrival)
    if rejection then return rejection end

    local number = Numbers.acquireNext(queue, arrival.utcOffsetMs)
    Arrival.addEntry(queue, {
      id = request.entryId,
      number = number,
      label = Numbers.createLabel(queue, number),
      priority = request.priority,
      isInPerson = request.isInPerson,
    }, 'back', arrival)
    return 'done', request.entryId
  end)
end)
