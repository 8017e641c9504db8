--[[
  Counts the bytes of a workspace's entries on this shard. An entry's `byteCount` is what it was
  charged, and `state.byteCount` is the sum over its queue.
]]
--- include queue.lua

local Storage = {}

do
  -- An entry's record, its index members and the idempotency record of its dequeue.
  local ENTRY_OVERHEAD_BYTES = 1024

  function Storage.addBytes(queue, byteCount)
    if byteCount == 0 then return end
    queue.state.byteCount = (queue.state.byteCount or 0) + byteCount
    local key = Keys.getWorkspaceBytesKey(queue.settings.workspace)
    queue.shardByteCount = call('INCRBY', key, byteCount)
    if queue.shardByteCount <= 0 then call('DEL', key) end
  end

  local function getAddedBytes(entry, metadata)
    return ENTRY_OVERHEAD_BYTES + #metadata - (entry.byteCount or 0)
  end

  -- Whether the workspace stays within `maxShardBytes` on this shard with the entry's new metadata.
  function Storage.hasCapacity(queue, entry, metadata, maxShardBytes)
    local usedBytes = tonumber(call('GET', Keys.getWorkspaceBytesKey(queue.settings.workspace)))
    return (usedBytes or 0) + getAddedBytes(entry, metadata) <= maxShardBytes
  end

  -- The caller saves the entry.
  function Storage.setMetadata(queue, entry, metadata)
    local addedBytes = getAddedBytes(entry, metadata)
    Storage.addBytes(queue, addedBytes)
    entry.byteCount = (entry.byteCount or 0) + addedBytes
    call('HSET', queue.keys.metadata, entry.id, metadata)
  end

  function Storage.deleteEntry(queue, entry)
    if entry.byteCount then Storage.addBytes(queue, -entry.byteCount) end
    queue.lastSavedEntry = nil
    call('HDEL', queue.keys.entries, entry.id)
    call('HDEL', queue.keys.metadata, entry.id)
  end
end
