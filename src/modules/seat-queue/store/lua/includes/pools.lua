--[[
  Pods that support the same personas form a pool. A pool record has `id`, `personas` and `seats`.
  The WILDCARD pool supports every persona. A pod with no capacity is in no pool. Pools are indexed
  by persona, so that no operation's cost depends on the number of pods or pools.
]]
--- include persona-graph.lua
--- include pods.lua

local Pools = { WILDCARD = 'open' }

do
  local codec = HashStore.createMapCodec({})
  -- The pool that last gained a free seat is not yet in FREE_POOLS, because that costs commands
  -- for each of its personas, and the same script usually assigns the seat.
  local unindexedPools = {}

  local function computePoolId(personas)
    if not personas then return Pools.WILDCARD end
    local sortedPersonas = { unpack(personas) }
    table.sort(sortedPersonas)
    return redis.sha1hex(cjson.encode(sortedPersonas))
  end

  function Pools.get(fleet, poolId)
    return HashStore.get(Fleets.getStore(fleet, Keys.POOLS, codec), poolId)
  end

  -- Adds the pool to, or removes it from, the sorted set `keyName` of each of its personas.
  local function setMembership(fleet, keyName, pool, isMember)
    for _, persona in ipairs(pool.personas) do
      local key = fleet.keyPrefix .. keyName .. persona
      if isMember then call('ZADD', key, #pool.personas, pool.id) else call('ZREM', key, pool.id) end
    end
    WorkBudget.spend(#pool.personas)
  end

  local function indexFreePool(fleet)
    local pool = unindexedPools[fleet]
    if not pool then return end
    unindexedPools[fleet] = nil
    setMembership(fleet, Keys.FREE_POOLS, pool, true)
    call('SADD', fleet.keyPrefix .. Keys.FREE_PERSONAS, unpack(pool.personas))
  end

  deferWrite(function()
    for fleet in pairs(unindexedPools) do indexFreePool(fleet) end
  end)

  local function unindexFullPool(fleet, pool)
    if unindexedPools[fleet] and unindexedPools[fleet].id == pool.id then
      unindexedPools[fleet] = nil
      return
    end
    setMembership(fleet, Keys.FREE_POOLS, pool, false)
    for _, persona in ipairs(pool.personas) do
      if call('EXISTS', fleet.keyPrefix .. Keys.FREE_POOLS .. persona) == 0 then
        call('SREM', fleet.keyPrefix .. Keys.FREE_PERSONAS, persona)
      end
    end
    WorkBudget.spend(2 * #pool.personas)
  end

  local function markPoolFree(fleet, pool)
    indexFreePool(fleet)
    unindexedPools[fleet] = pool
  end

  local function setFreeSeatCount(fleet, pod, freeCount)
    if freeCount == pod.free then return end
    local freePodsKey, wasFree = fleet.keyPrefix .. Keys.FREE_PODS .. pod.pool, pod.free > 0
    Fleets.incrementCounter(fleet, 'free', freeCount - pod.free)
    pod.free = freeCount
    if freeCount > 0 then
      call('ZADD', freePodsKey, freeCount, pod.host)
    else
      call('ZREM', freePodsKey, pod.host)
    end
    if not pod.personas or wasFree == (freeCount > 0) then return end
    local freePodCount, pool = call('ZCARD', freePodsKey), { id = pod.pool, personas = pod.personas }
    if freePodCount == 0 then unindexFullPool(fleet, pool) end
    if freePodCount == 1 and not wasFree then markPoolFree(fleet, pool) end
  end

  local function adjustCapacity(fleet, poolId, personas, delta)
    if delta == 0 then return end
    local existingPool = Pools.get(fleet, poolId)
    local pool = existingPool or { id = poolId, personas = personas, seats = 0 }
    pool.seats = pool.seats + delta
    HashStore.put(Fleets.getStore(fleet, Keys.POOLS, codec), poolId, pool.seats > 0 and pool)
    Fleets.incrementCounter(fleet, 'seats', delta)
    if not personas then return Fleets.incrementCounter(fleet, 'wildcardSeats', delta) end
    PersonaGraph.adjustSeats(fleet, personas, delta)
    if not existingPool or pool.seats == 0 then setMembership(fleet, Keys.PERSONA_POOLS, pool, pool.seats > 0) end
  end

  -- Calls `applyChanges`, which modifies the pod's settings, and moves its seats accordingly.
  function Pools.updatePod(fleet, pod, applyChanges)
    local previousPoolId, previousPersonas, previousCapacity = pod.pool, pod.personas, Pods.getCapacity(pod)
    setFreeSeatCount(fleet, pod, 0)
    applyChanges()
    pod.pool = computePoolId(pod.personas)
    if pod.pool == previousPoolId then
      adjustCapacity(fleet, pod.pool, pod.personas, Pods.getCapacity(pod) - previousCapacity)
    else
      -- In this order, a persona that is in both pools stays served.
      adjustCapacity(fleet, pod.pool, pod.personas, Pods.getCapacity(pod))
      adjustCapacity(fleet, previousPoolId, previousPersonas, -previousCapacity)
    end
    setFreeSeatCount(fleet, pod, math.max(0, Pods.getFreeSeatCount(pod)))
  end

  -- Adds a stored pool to the indexes by persona, which must not include it.
  function Pools.indexPool(fleet, pool)
    PersonaGraph.adjustSeats(fleet, pool.personas, pool.seats)
    setMembership(fleet, Keys.PERSONA_POOLS, pool, true)
    if call('EXISTS', fleet.keyPrefix .. Keys.FREE_PODS .. pool.id) == 1 then markPoolFree(fleet, pool) end
  end

  -- The only function that acquires (`delta` 1) or releases (-1) a seat.
  -- `counter` is 'seated' or 'reserved'.
  function Pools.adjustSeatUsage(fleet, pod, counter, delta)
    pod[counter] = pod[counter] + delta
    Fleets.incrementCounter(fleet, counter, delta)
    setFreeSeatCount(fleet, pod, math.max(0, Pods.getFreeSeatCount(pod)))
    Pods.save(fleet, pod)
  end

  local function findFreePoolId(fleet, persona)
    if not persona or fleet.state.seats == fleet.state.wildcardSeats then return Pools.WILDCARD end
    local head = call('ZRANGE', fleet.keyPrefix .. Keys.FREE_POOLS .. persona, 0, 0, 'WITHSCORES')
    local pool = unindexedPools[fleet]
    if pool and #pool.personas < (tonumber(head[2]) or math.huge) and Pods.supportsPersona(pool, persona) then
      return pool.id
    end
    return head[1] or Pools.WILDCARD
  end

  -- Returns a pod that has a free seat for `persona` (optional), if any has: the one with the most
  -- free seats in the pool that lists the fewest personas.
  function Pools.findFreePod(fleet, persona)
    local host = fleet.state.free > 0
      and call('ZRANGE', fleet.keyPrefix .. Keys.FREE_PODS .. findFreePoolId(fleet, persona), -1, -1)[1]
    return host and Pods.get(fleet, host) or nil
  end

  -- Returns personas that a pod with a free seat lists, including all such that a ticket waits for.
  function Pools.findFreePersonas(fleet)
    local personas =
      call('ZINTER', 2, fleet.keyPrefix .. Keys.FREE_PERSONAS, fleet.keyPrefix .. Keys.WAITING_PERSONAS)
    for _, persona in ipairs(unindexedPools[fleet] and unindexedPools[fleet].personas or {}) do
      personas[#personas + 1] = persona
    end
    return personas
  end

  -- Returns the ids of up to `limit` pools that list `persona` (optional), by ascending persona
  -- count, followed by the WILDCARD pool if it exists.
  function Pools.getEligiblePoolIds(fleet, persona, limit)
    local poolIds = persona and call('ZRANGE', fleet.keyPrefix .. Keys.PERSONA_POOLS .. persona, 0, limit - 1) or {}
    if fleet.state.wildcardSeats > 0 then poolIds[#poolIds + 1] = Pools.WILDCARD end
    return poolIds
  end
end
