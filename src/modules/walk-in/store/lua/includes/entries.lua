--[[
  An entry's fields are those of `EntryRecord` in entry.ts. It also has `order` while queued,
  `requestedMs` while a confirmation is pending, `requeueCount`, `byteCount` and `isErased`.
]]
--- include service-rate.lua

local Entries = {
  FINISHED_STATES = { 'dequeued', 'expired', 'left', 'transferred' },
  -- The fields that only a finished entry has.
  FINISHED_FIELDS = {
    'finishedMs', 'counter', 'reason', 'outcome', 'completedMs', 'recalledMs', 'recallCount',
    'transfer',
  },
  FINISHED_RETENTION_MS = 24 * 3600 * 1000,
  MAX_FINISHED_PER_STATE = 50000,
  -- Changes are written to SQL in batches, this long after the first one.
  REPORT_DELAY_MS = 60 * 1000,
}

function Entries.load(queue, id)
  local stored = id and call('HGET', queue.keys.entries, id)
  return stored and Codecs.entry.decode(stored) or nil
end

-- Like `load`, without a read if this script saved the entry last. The caller must not save it.
function Entries.loadSaved(queue, id)
  local entry = queue.lastSavedEntry
  return entry and entry.id == id and entry or Entries.load(queue, id)
end

function Entries.save(queue, entry)
  local encoded = Codecs.entry.encode(entry)
  queue.lastSavedEntry = entry
  call('HSET', queue.keys.entries, entry.id, encoded)
  return encoded
end

-- Like `save`, for a change that gives the entry a new version and that the report must reflect.
function Entries.saveChange(queue, entry)
  entry.revision = (entry.revision or 0) + 1
  call('HSET', queue.keys.unreported, entry.id, Entries.save(queue, entry))
  Queue.reportTimers.scheduleNoLaterThan(queue.id, nowMs + Entries.REPORT_DELAY_MS)
end

function Entries.loadFirst(queue)
  return Entries.load(queue, (Queue.getFirstMember(queue.keys.queued)))
end

function Entries.getPosition(queue, id)
  return call('ZRANK', queue.keys.queued, id) + 1
end

-- The entry with its position and wait, or nil.
function Entries.loadWithPosition(queue, id)
  local entry = Entries.loadSaved(queue, id)
  if entry and entry.order then
    entry.position = Entries.getPosition(queue, id)
    entry.waitS = ServiceRate.estimateWaitS(ServiceRate.getPace(queue), entry.position)
  end
  return entry
end

-- Like `loadWithPosition`, with the metadata too.
function Entries.loadWithMetadata(queue, id)
  local entry = Entries.loadWithPosition(queue, id)
  if entry then entry.metadata = call('HGET', queue.keys.metadata, id) end
  return entry
end
