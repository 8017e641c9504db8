--[[
  Every Redis key of the walk-in queues. The strings are stored names, and must not change.
  The stores read the `metadata`, workspace bytes and redirect keys directly.
]]
local Keys = {
  -- Names of the shard's timer sets, whose timer ids are queue ids.
  TIMEOUT_TIMERS = 'walk-in',
  POSITION_TIMERS = 'walk-in-moves',
  REPORT_TIMERS = 'walk-in-report',
  -- Its timer ids are a queue id and an entry id, separated by a space.
  TRANSFER_TIMERS = 'walk-in-transfer',
}

-- The name of a queue's timer set, whose timer ids are the entries with a confirmation deadline.
function Keys.getConfirmationTimersName(queueId)
  return 'walk-in:' .. queueId
end

-- Set of the ids of a workspace's queues on this shard.
function Keys.getWorkspaceIndexKey(workspaceId)
  return shard .. 'walk-in-queues:' .. workspaceId
end

-- Integer: the bytes of a workspace's entries on this shard. See storage.lua.
function Keys.getWorkspaceBytesKey(workspaceId)
  return shard .. 'walk-in-bytes:' .. workspaceId
end

function Keys.getQueueKeys(queueId)
  local prefix = shard .. 'walk-in:' .. queueId .. ':'
  return {
    -- JSON: settings, counters and service rate. After a deletion, the tombstone 'deleted'.
    state = prefix .. 'state',
    -- Hash: entry id to entry, as JSON.
    entries = prefix .. 'entries',
    -- Hash: entry id to the client's JSON text, which no script parses.
    metadata = prefix .. 'metadata',
    -- Sorted sets of the queued entry ids: by `order`, by join time on `Queue.uptimeClockMs`, and
    -- by last heartbeat.
    queued = prefix .. 'line',
    joinTimes = prefix .. 'joined',
    heartbeats = prefix .. 'heard',
    -- Bitmap of the entry numbers in use.
    numbers = prefix .. 'numbers',
    -- For each final state, a sorted set of entry ids by finish time.
    finished = {
      dequeued = prefix .. 'dequeued',
      expired = prefix .. 'expired',
      left = prefix .. 'left',
      transferred = prefix .. 'transferred',
    },
    -- Hash: counter name to its current entry id. Sorted set: those names by dequeue time.
    counterEntries = prefix .. 'counter-entries',
    busyCounters = prefix .. 'busy-counters',
    -- Hash: entry id to entry, for the entries whose last change is not yet in SQL.
    unreported = prefix .. 'unreported',
    -- See position-log.lua.
    positionLog = prefix .. 'moves',
    notifiedSerials = prefix .. 'told',
  }
end

-- String with a TTL: the id and `requeueCount` of the entry that an idempotent request affected.
function Keys.getIdempotencyKey(queueId, idempotencyId)
  return shard .. 'walk-in:' .. queueId .. ':request:' .. idempotencyId
end

-- List with a TTL: a workspace's idempotency keys on this shard, oldest first.
function Keys.getIdempotencyListKey(workspaceId)
  return shard .. 'walk-in-requests:' .. workspaceId
end

-- String with a TTL: the outcome with which this queue rejected a transferred entry.
function Keys.getTransferRejectionKey(queueId, entryId)
  return shard .. 'walk-in:' .. queueId .. ':rejection:' .. entryId
end

-- JSON with a TTL: the { queueId, entryId } that an entry was transferred to. It outlives both the
-- entry and its queue, for the status token.
function Keys.getRedirectKey(queueId, entryId)
  return shard .. 'walk-in-redirect:' .. queueId .. ':' .. entryId
end
