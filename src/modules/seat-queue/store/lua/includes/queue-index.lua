--[[
  Each workspace's indexes: sorted sets of ticket keys, scored by `ticket.order`. A ticket without a
  persona is in NO_PERSONA_INDEX. One with a persona is in ANY_PERSONA_INDEX, in that persona's own
  index, and in the index of its persona's group if it has one (persona-graph.lua). Each index has
  a WAITING and a RESERVED partition, so that finding the next ticket or a position requires no scan.
  `fleet.state[partition .. indexName]` is the fleet-wide size of the first two indexes.

  A ticket with a random sort key (opening-draw.lua) is also in DRAWN_INDEX, by its arrival order.
]]
--- include call-in-chunks.lua
--- include persona-graph.lua
--- include queue-position.lua
--- include workspace-usage.lua

local QueueIndex = {}

do
  local WAITING, RESERVED = Keys.WAITING, Keys.RESERVED
  local PERSONA_COST = 4
  -- Removals are buffered until an index is next used, so that a mass expiry costs few calls.
  local pendingRemovals

  local function flushRemovals()
    if not pendingRemovals then return end
    for indexKey, ticketKeys in pairs(pendingRemovals) do callInChunks('ZREM', indexKey, ticketKeys) end
    pendingRemovals = nil
  end
  deferWrite(flushRemovals)

  function QueueIndex.getKey(fleet, workspace, partition, indexName)
    return fleet.keyPrefix .. Keys.WORKSPACE_QUEUE .. workspace .. ':' .. partition .. indexName
  end

  local function insertMember(ticket, partition, indexName)
    flushRemovals()
    local score = indexName == Keys.DRAWN_INDEX and Tickets.getArrivalOrder(ticket) or ticket.order
    call('ZADD', QueueIndex.getKey(ticket.fleet, ticket.workspace, partition, indexName), score, ticket.key)
  end

  local function removeMember(ticket, partition, indexName)
    local indexKey = QueueIndex.getKey(ticket.fleet, ticket.workspace, partition, indexName)
    pendingRemovals = pendingRemovals or {}
    pendingRemovals[indexKey] = pendingRemovals[indexKey] or {}
    table.insert(pendingRemovals[indexKey], ticket.key)
  end

  -- Sets `hasStaleHead` and `stalePersonas`, which workspace-ranking.lua consumes.
  local function adjustWaitingCounts(ticket, delta)
    local fleet, persona = ticket.fleet, ticket.persona
    local usage = WorkspaceUsage.get(fleet, ticket.workspace)
    if usage.waiting == 0 then WorkspaceUsage.advanceTurn(usage) end
    usage.waiting = usage.waiting + delta
    WorkspaceUsage.save(usage)
    if not usage.firstOrder or ticket.order <= usage.firstOrder or ticket.joinedMs <= usage.oldestJoinedMs then
      usage.hasStaleHead = true
    end
    if not persona then return end
    usage.stalePersonas = usage.stalePersonas or {}
    if not usage.stalePersonas[persona] then WorkBudget.spend(PERSONA_COST) end
    usage.stalePersonas[persona] = true
    local personasKey = fleet.keyPrefix .. Keys.WAITING_PERSONAS
    if call('ZINCRBY', personasKey, delta, persona) == '0' then call('ZREM', personasKey, persona) end
  end

  -- `isReleased` is set between the end of a reservation and the ticket's removal or requeueing.
  local function getPartition(ticket)
    return (ticket.host or ticket.isReleased) and RESERVED or WAITING
  end

  local function updateIndexes(ticket, writeMember, delta)
    local partition = getPartition(ticket)
    local indexName = ticket.persona and Keys.ANY_PERSONA_INDEX or Keys.NO_PERSONA_INDEX
    Fleets.incrementCounter(ticket.fleet, partition .. indexName, delta)
    writeMember(ticket, partition, indexName)
    if ticket.persona then writeMember(ticket, partition, Keys.PERSONA_INDEX .. ticket.persona) end
    if ticket.group then writeMember(ticket, partition, Keys.GROUP_INDEX .. ticket.group) end
    if ticket.arrival then writeMember(ticket, partition, Keys.DRAWN_INDEX) end
    if partition == WAITING then adjustWaitingCounts(ticket, delta) end
  end

  function QueueIndex.add(ticket)
    local group = PersonaGraph.getGroup(ticket.fleet, ticket.persona)
    if group ~= ticket.group then
      ticket.group = group
      Tickets.save(ticket)
    end
    updateIndexes(ticket, insertMember, 1)
  end

  function QueueIndex.remove(ticket)
    updateIndexes(ticket, removeMember, -1)
  end

  -- Moves the ticket to the index of its persona's current group.
  function QueueIndex.updateGroup(ticket)
    local group = PersonaGraph.getGroup(ticket.fleet, ticket.persona)
    if group == ticket.group then return end
    if ticket.group then removeMember(ticket, getPartition(ticket), Keys.GROUP_INDEX .. ticket.group) end
    if group then insertMember(ticket, getPartition(ticket), Keys.GROUP_INDEX .. group) end
    ticket.group = group
    Tickets.save(ticket)
  end

  function QueueIndex.countWaiting(fleet)
    local state = fleet.state
    return state[WAITING .. Keys.NO_PERSONA_INDEX] + state[WAITING .. Keys.ANY_PERSONA_INDEX]
  end

  -- Returns the key and order of the workspace's first waiting ticket in the index, if it has one.
  -- `minOrder` is optional.
  function QueueIndex.readHead(usage, indexName, minOrder)
    flushRemovals()
    local head = call('ZRANGE', QueueIndex.getKey(usage.fleet, usage.id, WAITING, indexName),
      minOrder or '-inf', '+inf', 'BYSCORE', 'LIMIT', 0, 1, 'WITHSCORES')
    return head[1], tonumber(head[2])
  end

  -- Returns the workspace's first waiting ticket, if it has one, and the earliest `joinedMs` of
  -- all, which is that of the first ticket of some priority in some index.
  function QueueIndex.findFirstWaiting(usage)
    local firstTicket, oldestJoinedMs = nil, nil
    local state = usage.fleet.state
    local indexNames = state.drawSecret and { Keys.DRAWN_INDEX, unpack(QueuePosition.ALL_INDEXES) }
      or QueuePosition.ALL_INDEXES
    for _, indexName in ipairs(usage.waiting > 0 and indexNames or {}) do
      local key = state[WAITING .. indexName] ~= 0 and QueueIndex.readHead(usage, indexName)
      while key do
        local ticket = Tickets.get(usage.fleet, key)
        if not firstTicket or ticket.order < firstTicket.order then firstTicket = ticket end
        oldestJoinedMs = math.min(oldestJoinedMs or math.huge, ticket.joinedMs)
        local priority = Tickets.getPriority(ticket)
        key = priority > 0 and QueueIndex.readHead(usage, indexName, Tickets.getMinOrder(priority - 1))
      end
    end
    return firstTicket, oldestJoinedMs
  end

  -- Returns the ticket's `QueuePosition` (see seat-scripts.ts), with outcome 'queued'.
  function QueueIndex.getPosition(ticket)
    flushRemovals()
    return QueuePosition.get(ticket)
  end
end
