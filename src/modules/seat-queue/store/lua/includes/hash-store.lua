--[[
  An identity map over a Redis hash of encoded records. Within a script, each record is read once
  and shared as one table. Modified records are written together when the script ends.

  A codec has `decode(encoded, id, store)` and `encode(record, store)`.
]]
--- include call-in-chunks.lua

local HashStore = {}

do
  local dirtyStores = {}

  local function restoreFieldNames(record, storedFields)
    for field, storedField in pairs(storedFields) do
      if record[storedField] ~= nil then
        record[field], record[storedField] = record[storedField], nil
      end
    end
    return record
  end

  local function decodeMap(encoded, _, store)
    return restoreFieldNames(cmsgpack.unpack(encoded), store.codec.storedFields)
  end

  local function encodeMap(record, store)
    -- Renamed in place and back, which costs less than a copy.
    local storedFields = store.codec.storedFields
    for field, storedField in pairs(storedFields) do
      if record[field] ~= nil then record[storedField], record[field] = record[field], nil end
    end
    local encoded = cmsgpack.pack(record)
    restoreFieldNames(record, storedFields)
    return encoded
  end

  -- A MessagePack codec. `storedFields` maps a field to its stored name, where the two differ.
  function HashStore.createMapCodec(storedFields)
    return { decode = decodeMap, encode = encodeMap, storedFields = storedFields }
  end

  -- `fleet` is the fleet that owns the hash, or nil for a hash of the whole shard.
  function HashStore.createStore(key, codec, fleet)
    return { key = key, codec = codec, fleet = fleet, cache = {} }
  end

  -- Decodes and caches a record that the caller fetched. An already cached record takes precedence.
  function HashStore.cacheRecord(store, id, encoded)
    if store.cache[id] == nil then
      store.cache[id] = encoded and store.codec.decode(encoded, id, store)
    end
    return store.cache[id]
  end

  -- Returns the record, or false if it does not exist.
  function HashStore.get(store, id)
    local record = store.cache[id]
    if record ~= nil then return record end
    return HashStore.cacheRecord(store, id, call('HGET', store.key, id))
  end

  -- Caches the records of `ids` with one command, and returns the cache.
  function HashStore.load(store, ids)
    local cache, decode = store.cache, store.codec.decode
    local values = ids[1] and call('HMGET', store.key, unpack(ids))
    for index = 1, #ids do
      local id, encoded = ids[index], values[index]
      if cache[id] == nil then cache[id] = encoded and decode(encoded, id, store) end
    end
    return cache
  end

  -- `dirtyIds` maps the id of each modified record to whether its write must be durable.
  local function createDirtyIds(store)
    store.dirtyIds, dirtyStores[#dirtyStores + 1] = {}, store
    return store.dirtyIds
  end

  -- Writes `record` when the script ends, including any later changes to it. False deletes it.
  function HashStore.put(store, id, record)
    local dirtyIds = store.dirtyIds or createDirtyIds(store)
    store.cache[id], dirtyIds[id] = record, true
  end

  -- Like `put` of a loaded record, but with `writeVolatile`, unless the script also calls `put`.
  function HashStore.putVolatile(store, id)
    local dirtyIds = store.dirtyIds or createDirtyIds(store)
    dirtyIds[id] = dirtyIds[id] or false
  end

  deferWrite(function()
    for _, store in ipairs(dirtyStores) do
      local durableValues, volatileValues, deletedIds = {}, {}, {}
      for id, isDurable in pairs(store.dirtyIds) do
        local record = store.cache[id]
        if record then
          local idsAndValues = isDurable and durableValues or volatileValues
          idsAndValues[#idsAndValues + 1] = id
          idsAndValues[#idsAndValues + 1] = store.codec.encode(record, store)
        else
          deletedIds[#deletedIds + 1] = id
        end
      end
      if durableValues[1] then callInChunks('HSET', store.key, durableValues) end
      if volatileValues[1] then writeVolatile(callInChunks, 'HSET', store.key, volatileValues) end
      if deletedIds[1] then callInChunks('HDEL', store.key, deletedIds) end
    end
  end)
end
