--[[
  The session record:

    id, fleet, workspace, host, pool, persona, startedMs, expiresS
    joinedMs          when its ticket joined; nil if it never waited
    lastHeartbeatMs   nil until heartbeats are required or the first one arrives
    idleS             only for a gate session: replaces the fleet's `session_idle_s`
    unlistedSinceMs   since when its pod's PUTs have omitted it from `sessions`
    endRequestedMs    time of a deferred end, which a heartbeat revokes (see cancellations.lua)
    user              its `SeatUser` (see seat-scripts.ts), if it has a subject or metadata
    siblingIds        other sessions of the same ticket, which only format 1 allowed
    ticket, credential    identify the request that started it; see Keys.CLAIMS
]]
--- include reservations.lua
--- include session-index.lua

local Sessions = {}

do
  local store = HashStore.createStore(shard .. Keys.SESSIONS, HashStore.createMapCodec({
    lastHeartbeatMs = 'heardMs',
    unlistedSinceMs = 'missingMs',
  }))
  local startedCount = 0

  local function getClaimField(ticketKey, credential) return ticketKey .. ' ' .. credential end
  local function toElapsedSeconds(fromMs, toMs) return math.max(0, math.floor((toMs - fromMs) / 1000 + 0.5)) end
  local function getTimerRef(fleet, session) return Timers.getRef('session-timeout', fleet, session.id) end

  -- Returns the time at which the session ends without a further heartbeat, and the end reason.
  local function getExpiry(fleet, session)
    local maxEndMs = session.expiresS * 1000
    -- A pod cannot list a gate session, because it never sees its id.
    local unlistedSinceMs = not session.idleS and session.unlistedSinceMs
    local idleSinceMs = math.min(session.lastHeartbeatMs or maxEndMs, unlistedSinceMs or maxEndMs)
    local idleDeadlineMs = Uptime.getIdleDeadlineMs(idleSinceMs, session.idleS or fleet.settings.session_idle_s)
    local releaseMs = session.endRequestedMs
      and Uptime.getIdleDeadlineMs(session.endRequestedMs, Cancellations.DELAY_S)
    if releaseMs and releaseMs < math.min(idleDeadlineMs, maxEndMs) then return releaseMs, 'released' end
    if idleDeadlineMs < maxEndMs then return idleDeadlineMs, 'idle' end
    return maxEndMs, 'max_duration'
  end

  -- Saves the session and schedules its expiry timer.
  function Sessions.save(fleet, session)
    HashStore.put(store, session.id, session)
    Timers.scheduleNoLaterThan(getTimerRef(fleet, session), (getExpiry(fleet, session)))
  end

  -- Starts or postpones the idle timeout, and revokes a deferred end. `idleS` and `atMs` are optional.
  function Sessions.recordHeartbeat(fleet, session, idleS, atMs)
    idleS, atMs = idleS or session.idleS, atMs or nowMs
    local isDurable = not session.lastHeartbeatMs or session.endRequestedMs or idleS ~= session.idleS
    if not isDurable and session.lastHeartbeatMs == atMs then return end
    session.lastHeartbeatMs, session.endRequestedMs, session.idleS = atMs, nil, idleS
    if isDurable then Sessions.save(fleet, session) else HashStore.putVolatile(store, session.id) end
  end

  -- Starts a session on a pod that has a free seat. `request` is a `Poll` (see seat-scripts.ts).
  -- `ticket` is nil if it never waited. `idSeed` has the `prefix` of session ids and a random `nonce`.
  function Sessions.startSession(fleet, pod, request, ticket, idSeed)
    local source = ticket or request
    startedCount = startedCount + 1
    local digest = redis.sha1hex(idSeed.nonce .. ' ' .. nowMs .. ' ' .. startedCount)
    local session = {
      id = idSeed.prefix .. string.sub(digest, 1, 24),
      fleet = fleet.id, workspace = request.workspace, host = pod.host, pool = pod.pool,
      persona = source.persona, user = source.user, joinedMs = ticket and ticket.joinedMs,
      startedMs = nowMs, expiresS = math.ceil(nowMs / 1000) + fleet.settings.max_session_s,
      idleS = request.sessionIdleS,
      lastHeartbeatMs = (request.sessionIdleS or fleet.settings.require_heartbeat) and nowMs or nil,
      ticket = ticket and ticket.key or request.ticket, credential = request.credential,
    }
    Sessions.save(fleet, session)
    Pools.adjustSeatUsage(fleet, pod, 'seated', 1)
    WorkspaceUsage.incrementCounter(fleet, session.workspace, 'sessions', 1)
    call('ZADD', fleet.keyPrefix .. Keys.POD_SESSIONS .. pod.host, nowMs, session.id)
    call('HSET', fleet.keyPrefix .. Keys.CLAIMS,
      session.ticket, session.id, getClaimField(session.ticket, session.credential), session.id)
    SubjectIndex.add(fleet, Keys.SUBJECT_SESSIONS, session)
    SessionIndex.setMembership(session, true)
    History.recordSessionStart(fleet, session)
    local waitS = ticket and toElapsedSeconds(ticket.joinedMs, nowMs) or 0
    UsageMeter.recordSessionStart(WorkspaceUsage.get(fleet, session.workspace), waitS)
    Events.emitSessionEvent(session, 'session.started', {
      ticket = ticket and ticket.key or cjson.null,
      wait_s = waitS,
    })
    return session
  end

  local function passClaimToSibling(claimsKey, session)
    for _, id in ipairs(session.siblingIds) do
      local sibling = HashStore.get(store, id)
      if sibling then
        sibling.siblingIds = session.siblingIds
        HashStore.put(store, id, sibling)
        return call('HSET', claimsKey, session.ticket, id)
      end
    end
  end

  function Sessions.endSession(fleet, session, reason)
    local pod, claimsKey = Pods.get(fleet, session.host), fleet.keyPrefix .. Keys.CLAIMS
    HashStore.put(store, session.id, false)
    Timers.cancel(getTimerRef(fleet, session))
    Pools.adjustSeatUsage(fleet, pod, 'seated', -1)
    WorkspaceUsage.incrementCounter(fleet, session.workspace, 'sessions', -1)
    call('ZREM', fleet.keyPrefix .. Keys.POD_SESSIONS .. pod.host, session.id)
    for _, field in ipairs({ session.ticket, getClaimField(session.ticket, session.credential) }) do
      -- The field may name a sibling.
      if call('HGET', claimsKey, field) == session.id then call('HDEL', claimsKey, field) end
    end
    if session.siblingIds then passClaimToSibling(claimsKey, session) end
    SubjectIndex.remove(fleet, Keys.SUBJECT_SESSIONS, session)
    SessionIndex.setMembership(session, false)
    History.recordSessionEnd(fleet, session, reason)
    local endedMs = math.min(nowMs, session.expiresS * 1000)
    UsageMeter.recordSessionEnd(WorkspaceUsage.get(fleet, session.workspace), endedMs)
    VisitLog.append(fleet, session, reason, endedMs)
    Events.emitSessionEvent(session, 'session.ended', {
      reason = reason,
      duration_s = toElapsedSeconds(session.startedMs, endedMs),
    })
    Reservations.assignSeats(fleet)
  end

  function Sessions.get(id)
    return id and HashStore.get(store, id)
  end

  -- Returns the session and its fleet if it is active. Ends a session that has expired.
  function Sessions.getActiveSession(id)
    local session = Sessions.get(id)
    if not session then return nil end
    local fleet = Fleets.get(session.fleet)
    local expiryMs, reason = getExpiry(fleet, session)
    if nowMs < expiryMs then return session, fleet end
    Sessions.endSession(fleet, session, reason)
  end

  -- Like `getActiveSession`, but only if `ownerId` is the session's workspace or fleet.
  function Sessions.getForOwner(id, ownerId)
    local session, fleet = Sessions.getActiveSession(id)
    if session and (ownerId == session.workspace or ownerId == session.fleet) then
      return session, fleet
    end
  end

  -- Reschedules one batch of the fleet's session timers, after `session_idle_s` was reduced.
  function Sessions.rescheduleTimeouts(fleet)
    local cursor, entries = unpack(call('HSCAN', store.key, fleet.state.sessionCursor, 'COUNT', 500))
    for index = 1, #entries, 2 do
      local session = HashStore.cacheRecord(store, entries[index], entries[index + 1])
      if session and session.fleet == fleet.id then Sessions.save(fleet, session) end
    end
    Fleets.markDirty(fleet).sessionCursor = cursor ~= '0' and cursor or nil
  end

  -- Makes one batch of the shard's format 1 sessions indexed, metered and reachable from their
  -- tickets, and returns the next HSCAN cursor. In that format, CLAIMS named only a ticket's latest
  -- session.
  function Sessions.migrateBatch(cursor)
    local nextCursor, entries = unpack(call('HSCAN', store.key, cursor, 'COUNT', 200))
    for index = 1, #entries, 2 do
      local session = HashStore.cacheRecord(store, entries[index], entries[index + 1])
      SessionIndex.setMembership(session, true)
      WorkspaceUsage.save(WorkspaceUsage.get(Fleets.get(session.fleet), session.workspace))
      local claimsKey = Fleets.getKeyPrefix(session.fleet) .. Keys.CLAIMS
      call('HSETNX', claimsKey, session.ticket, session.id)
      local claimant = Sessions.get(call('HGET', claimsKey, session.ticket))
      if claimant ~= session then
        claimant.siblingIds = claimant.siblingIds or {}
        table.insert(claimant.siblingIds, session.id)
        HashStore.put(store, claimant.id, claimant)
      end
    end
    return nextCursor
  end

  -- Returns the ticket's active session in `workspace`. Among siblings, it prefers the one that
  -- `credential` (optional) claimed.
  function Sessions.findByTicket(fleet, ticketKey, workspace, credential)
    local claimsKey = fleet.keyPrefix .. Keys.CLAIMS
    local claimantId = call('HGET', claimsKey, ticketKey)
    if not claimantId then return nil end
    local ownId = call('HGET', claimsKey, getClaimField(ticketKey, credential or ''))
    local session = Sessions.getActiveSession(ownId) or Sessions.getActiveSession(claimantId)
    -- An expired session has just ended, and may have passed the claim to a sibling.
    if not session and call('HGET', claimsKey, ticketKey) ~= claimantId then
      return Sessions.findByTicket(fleet, ticketKey, workspace)
    end
    if session and session.workspace == workspace then return session end
  end
end
