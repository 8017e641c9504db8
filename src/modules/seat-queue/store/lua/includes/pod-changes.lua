--[[
  Updates and removes pods. The change itself is atomic. Reconciling it (moving reservations that
  the pod cannot keep, ending a removed pod's sessions) may take several script calls. Until then
  the pod is in PENDING_PODS, and `reconcileCursor` is the highest ticket order left to check.
]]
--- include sessions.lua
--- include ticket-scan.lua

local PodChanges = {}

do
  local BATCH_SIZE, UPDATE_COST = 100, 20

  local function adjustPersonaCounts(fleet, pod, delta)
    local key = fleet.keyPrefix .. Keys.PERSONA_POD_COUNTS
    for _, persona in ipairs(not pod.removed and pod.personas or {}) do
      if call('HINCRBY', key, persona, delta) == 0 then call('HDEL', key, persona) end
      WorkBudget.spend(1)
    end
  end

  -- Counts the personas that the fleet's pods would list if `pod` (nil if new) listed `personas`.
  function PodChanges.countDistinctPersonas(fleet, pod, personas)
    local entries = call('HGETALL', fleet.keyPrefix .. Keys.PERSONA_POD_COUNTS)
    local podCounts, personaCount = {}, 0
    for index = 1, #entries, 2 do podCounts[entries[index]] = tonumber(entries[index + 1]) end
    for _, persona in ipairs(pod and pod.personas or {}) do podCounts[persona] = podCounts[persona] - 1 end
    for _, persona in ipairs(personas) do podCounts[persona] = 1 end
    for _, podCount in pairs(podCounts) do personaCount = personaCount + math.min(podCount, 1) end
    return personaCount
  end

  -- Checks one batch of reservations, highest order first, and releases those that the pod cannot
  -- keep. Returns whether all have been checked.
  local function releaseInvalidReservations(fleet, pod)
    local keys = call('ZRANGE', fleet.keyPrefix .. Keys.POD_RESERVATIONS .. pod.host,
      pod.reconcileCursor, '-inf', 'BYSCORE', 'REV', 'LIMIT', 0, BATCH_SIZE)
    for _, ticket in ipairs(Tickets.getMany(fleet, keys)) do
      pod.reconcileCursor = ticket.order - 1
      if Pods.getFreeSeatCount(pod) < 0 or not Pods.supportsPersona(pod, ticket.persona) then
        Reservations.revokeSeat(ticket)
      end
    end
    return #keys < BATCH_SIZE
  end

  -- Ends one batch of a removed pod's sessions. Returns whether none remain.
  local function endSessions(fleet, pod)
    local sessionsKey = fleet.keyPrefix .. Keys.POD_SESSIONS .. pod.host
    for _, id in ipairs(call('ZRANGE', sessionsKey, 0, BATCH_SIZE - 1)) do
      Sessions.endSession(fleet, Sessions.get(id), 'pod_lost')
      if WorkBudget.isExhausted() then break end
    end
    return pod.seated == 0
  end

  -- Runs one step of reconciliation, and returns whether it is complete.
  function PodChanges.reconcilePod(fleet, pod)
    local areReservationsChecked = releaseInvalidReservations(fleet, pod)
    local isReconciled = areReservationsChecked and (not pod.removed or endSessions(fleet, pod))
    Pods.save(fleet, pod)
    if isReconciled then
      pod.reconcileCursor = nil
      call('SREM', fleet.keyPrefix .. Keys.PENDING_PODS, pod.host)
      if pod.removed then Pods.delete(fleet, pod) end
    else
      call('SADD', fleet.keyPrefix .. Keys.PENDING_PODS, pod.host)
      Timers.scheduleFleetTasks(fleet)
    end
    -- The lowest orders are released last but must be served first, so assignment waits for them.
    if areReservationsChecked then
      Reservations.resumeAssignment(fleet)
    else
      Reservations.deferAssignment(fleet)
    end
    return isReconciled
  end

  -- Whether a field of `changes` differs from the pod's. JSON null, false and nil are equivalent.
  function PodChanges.hasChanges(pod, changes)
    for field, value in pairs(changes) do
      local newValue = value ~= cjson.null and value or false
      if cjson.encode(newValue) ~= cjson.encode(pod[field] or false) then return true end
    end
    return false
  end

  -- Sets the pod's fields; a JSON null clears one. Returns whether no fleet task remains for it.
  function PodChanges.updatePod(fleet, pod, changes)
    Pools.updatePod(fleet, pod, function()
      adjustPersonaCounts(fleet, pod, -1)
      for field, value in pairs(changes) do pod[field] = value ~= cjson.null and value or nil end
      adjustPersonaCounts(fleet, pod, 1)
    end)
    WorkBudget.spend(UPDATE_COST)
    if fleet.requiresTicketScan then TicketScan.start(fleet) end
    -- The set of competing personas, and so any position, may have changed.
    Positions.markDirtyFrom(fleet, Tickets.MIN_ORDER)
    pod.reconcileCursor = Tickets.getMinOrder(-1)
    return PodChanges.reconcilePod(fleet, pod) and not fleet.state.hasPendingAssignment
  end

  -- Creates a pod with 0 seats, for `updatePod` to configure. It inherits the remaining sessions
  -- and reservations of a removed pod with the same host.
  function PodChanges.createPod(fleet, host)
    local pod = Pods.get(fleet, host) or { host = host, free = 0, seated = 0, reserved = 0 }
    pod.seats = 0
    pod.personas, pod.connect_url, pod.ttl_s, pod.draining, pod.removed = nil, nil, nil, nil, nil
    call('ZADD', fleet.keyPrefix .. Keys.POD_HOSTS, 0, host)
    return pod
  end

  -- Returns whether no fleet task remains for the removal.
  function PodChanges.removePod(fleet, pod)
    call('ZREM', fleet.keyPrefix .. Keys.POD_HOSTS, pod.host)
    Timers.cancel(Timers.getRef('pod-ttl', fleet, pod.host))
    return PodChanges.updatePod(fleet, pod, { removed = true })
  end

  -- Removes the pod if its `ttl_s` has expired, and otherwise schedules its timer.
  function PodChanges.enforcePodTtl(fleet, pod)
    local timerRef = Timers.getRef('pod-ttl', fleet, pod.host)
    if not pod.ttl_s then return Timers.cancel(timerRef) end
    local expiryMs = Uptime.getIdleDeadlineMs(pod.lastHeartbeatMs, pod.ttl_s)
    if nowMs < expiryMs then return Timers.scheduleAt(timerRef, expiryMs) end
    PodChanges.removePod(fleet, pod)
  end

  -- Returns the pod, or nil if it does not exist or is being removed.
  function PodChanges.getActivePod(fleet, host)
    local pod = Pods.get(fleet, host)
    if pod and not pod.removed then return pod end
  end
end
