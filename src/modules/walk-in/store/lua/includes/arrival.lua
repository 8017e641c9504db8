-- Adds a new entry to a queue, for a join or a transfer.
--- include entry-queue.lua
--- include storage.lua

local Arrival = {}

-- The outcome that rejects a new entry, or nil.
-- `arrival` is { metadata, isWithinHours, maxShardBytes, utcOffsetMs }.
function Arrival.findRejection(queue, arrival)
  if not (queue.settings.open and arrival.isWithinHours) then return 'queue_closed' end
  if Queue.isFull(queue) then return 'queue_full' end
  if not Storage.hasCapacity(queue, {}, arrival.metadata, arrival.maxShardBytes) then
    return 'storage_full'
  end
end

function Arrival.addEntry(queue, entry, side, arrival)
  entry.createdMs = nowMs
  Storage.setMetadata(queue, entry, arrival.metadata)
  EntryQueue.insertEntry(queue, entry, EntryQueue.createOrder(queue, entry, side))
  if Events.hasSubscriber(queue, 'joined') then
    local position = Entries.getPosition(queue, entry.id)
    local waitS = ServiceRate.estimateWaitS(ServiceRate.getPace(queue), position)
    Events.emit(queue, 'joined', entry.id, { position = position, waitS = waitS })
  end
end
