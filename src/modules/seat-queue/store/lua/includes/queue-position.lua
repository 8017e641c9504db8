--[[
  Reads a ticket's position from its workspace's indexes (see queue-index.lua). It is separate from
  the code that writes them, because every poll defines it. A script that has removed tickets must
  call `QueueIndex.getPosition` instead.
]]
--- include tickets.lua

local QueuePosition = { ALL_INDEXES = { Keys.NO_PERSONA_INDEX, Keys.ANY_PERSONA_INDEX } }

do
  local WAITING, RESERVED = Keys.WAITING, Keys.RESERVED
  local NO_PERSONA_INDEX, ANY_PERSONA_INDEX = Keys.NO_PERSONA_INDEX, Keys.ANY_PERSONA_INDEX
  -- By partition, the fields of the fleet's state that count its tickets.
  local PLAIN_COUNTS = { [WAITING] = WAITING .. NO_PERSONA_INDEX, [RESERVED] = RESERVED .. NO_PERSONA_INDEX }
  local PERSONA_COUNTS = { [WAITING] = WAITING .. ANY_PERSONA_INDEX, [RESERVED] = RESERVED .. ANY_PERSONA_INDEX }
  local WILDCARD_ROUTE = { added = QueuePosition.ALL_INDEXES, isServable = true }

  -- Uses the persona's group index, less the personas that share no pod with it, if that reads
  -- fewer indexes than adding those that do. persona-graph.lua describes the records.
  local function buildRoute(fleet, persona)
    local encodedRow = call('HGET', fleet.keyPrefix .. Keys.SHARED_SEATS, persona)
    if not encodedRow then return { added = { Keys.PERSONA_INDEX .. persona } } end
    local row = cmsgpack.unpack(encodedRow)
    local slots = cmsgpack.unpack(call('GET', fleet.keyPrefix .. Keys.PERSONA_SLOTS))
    local group, competing, others = nil, {}, {}
    for slot, name in ipairs(slots.names) do
      if name == persona and not fleet.state.isRegrouping then group = slots.groups[slot] end
    end
    for slot, name in ipairs(slots.names) do
      local indexNames = (row[slot] or 0) > 0 and competing or group and slots.groups[slot] == group and others
      if indexNames then indexNames[#indexNames + 1] = Keys.PERSONA_INDEX .. name end
    end
    local route = { added = competing, isServable = true }
    if group and 1 + #others < #competing then
      route.added, route.subtracted = { Keys.GROUP_INDEX .. group }, others[1] and others
    end
    writeVolatile(call, 'HSET', fleet.keyPrefix .. Keys.PERSONA_ROUTES, persona, cmsgpack.pack(route))
    return route
  end

  -- The tickets that compete with `persona` (optional) for a pod are those in the route's `added`
  -- indexes and not in its `subtracted` ones (optional). `isServable`: a pod supports the persona.
  function QueuePosition.getRoute(fleet, persona)
    if fleet.state.wildcardSeats > 0 then return WILDCARD_ROUTE end
    if not persona then return { added = { NO_PERSONA_INDEX } } end
    fleet.routes = fleet.routes or {}
    if not fleet.routes[persona] then
      local encoded = call('HGET', fleet.keyPrefix .. Keys.PERSONA_ROUTES, persona)
      fleet.routes[persona] = encoded and cmsgpack.unpack(encoded) or buildRoute(fleet, persona)
    end
    return fleet.routes[persona]
  end

  local function countAhead(ticket, partition, indexNames)
    local fleet, count = ticket.fleet, 0
    for index = 1, #indexNames do
      local indexName = indexNames[index]
      local isPlainIndex = indexName == NO_PERSONA_INDEX
      if fleet.state[(isPlainIndex and PLAIN_COUNTS or PERSONA_COUNTS)[partition]] > 0 then
        local key = fleet.keyPrefix .. Keys.WORKSPACE_QUEUE .. ticket.workspace .. ':' .. partition .. indexName
        -- ZRANK costs a third of ZCOUNT, but works only for a member of the set.
        local mayBeMember = (partition == RESERVED) == (ticket.host ~= nil) and isPlainIndex == not ticket.persona
        count = count + (mayBeMember and redis.call('ZRANK', key, ticket.key) or call('ZCOUNT', key, '-inf', ticket.order))
      end
    end
    return count
  end

  -- Returns the `WorkspaceShare` (see seat-scripts.ts) of a loaded or a stored usage record.
  function QueuePosition.describeShare(usage)
    local limits = usage.limits or {}
    return {
      usage.sessions + usage.reserved, usage.turn or 0,
      limits.maxSeats or false, limits.guaranteedSeats or 0, limits.weight or 1,
    }
  end

  -- Sets `share` and `workspaceRank`. A poll decodes the usage record itself, because defining
  -- workspace-usage.lua would cost more than the read.
  local function addWorkspaceShare(result, ticket, route)
    local fleet = ticket.fleet
    local usage = fleet.usages and fleet.usages[ticket.workspace]
      or cmsgpack.unpack(call('HGET', fleet.keyPrefix .. Keys.WORKSPACE_USAGE, ticket.workspace))
    -- `waitingDemand` lags behind a join until the script ends.
    if fleet.state.waitingWorkspaces <= 1 and not (usage.limits and usage.limits.maxSeats) then return end
    result.share = QueuePosition.describeShare(usage)
    if result.share[1] == 0 and usage.rankMember and route == WILDCARD_ROUTE and not fleet.state.soleWorkspace then
      result.workspaceRank = call('ZRANK', fleet.keyPrefix .. Keys.RANKING, usage.rankMember) or nil
    end
  end

  -- Returns the ticket's `QueuePosition` (see seat-scripts.ts), with outcome 'queued'.
  function QueuePosition.get(ticket)
    local fleet, persona = ticket.fleet, ticket.persona
    local state, route = fleet.state, QueuePosition.getRoute(fleet, persona)
    local priority = Tickets.getPriority(ticket)
    -- Before the opening, the rank is that of a placeholder at the end of the ticket's priority.
    local isConcealed = state.opensAtMs and Fleets.isBeforeOpening(fleet)
    local ranked = isConcealed
      and { fleet = fleet, workspace = ticket.workspace, key = '', order = Tickets.getMinOrder(priority - 1) - 1 }
      or ticket
    local waitingAheadCount = countAhead(ranked, WAITING, route.added)
    local reservedAheadCount = state.reserved > 0 and countAhead(ranked, RESERVED, route.added) or 0
    if route.subtracted then
      waitingAheadCount = waitingAheadCount - countAhead(ranked, WAITING, route.subtracted)
      reservedAheadCount = reservedAheadCount - countAhead(ranked, RESERVED, route.subtracted)
    end
    -- The placeholder's counts include the ticket itself.
    if isConcealed and ticket.host then
      waitingAheadCount, reservedAheadCount = 0, reservedAheadCount - 1
    elseif isConcealed then
      waitingAheadCount = waitingAheadCount - 1
    end
    local result = {
      outcome = 'queued',
      position = 1 + waitingAheadCount + reservedAheadCount,
      version = state.version,
    }
    -- Default values are omitted: encoding one field costs 5% of a poll.
    if reservedAheadCount > 0 then result.reservedAheadCount = reservedAheadCount end
    if isConcealed then result.opensAt = fleet.settings.opens_at end
    if priority > 0 then result.priority = priority end
    if not route.isServable then result.isUnservable = true end
    if ticket.host then result.claimDeadline = ticket.deadlineS end
    local isListedByPod = persona and route.isServable and state.seats > state.wildcardSeats
      and (route ~= WILDCARD_ROUTE or call('SISMEMBER', fleet.keyPrefix .. Keys.SERVED_PERSONAS, persona) == 1)
    if isListedByPod then result.persona = persona end
    local waitingCount = state[PLAIN_COUNTS[WAITING]] + state[PERSONA_COUNTS[WAITING]]
    if state.waitingWorkspaces > 1 or state.waitingDemand < waitingCount then
      addWorkspaceShare(result, ticket, route)
    end
    return result
  end
end
