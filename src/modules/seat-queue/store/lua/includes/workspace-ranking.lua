--[[
  Orders the workspaces that can be given a seat: those with a waiting ticket and below `max_seats`.
  RANKING has all of them, and PERSONA_RANKING those that wait for one served persona. The first
  entry of a ranking is served next:

    score   `rankTier` (0 below `guaranteed_seats`), then the priority of its first ticket there
    member  `rankMember`: seats held / weight, then `turn`, at fixed widths; then the workspace id

  Other modules only save a usage record. Its entries are updated once, when a ranking is next read
  or the script ends. While `state.soleWorkspace` is the only one waiting, no ranking is read, and
  its `rankMember` and `rankTier` are left stale.
]]
--- include queue-index.lua

local WorkspaceRanking = {}

do
  local SHARE_AND_TURN_FORMAT, SHARE_AND_TURN_LENGTH = '%014.0f%014.0f', 28
  -- Two different ratios with weights of at most 1,000 differ by more than a millionth.
  local SHARE_SCALE = 1e6

  local function getHeadsKey(usage)
    return usage.fleet.keyPrefix .. Keys.WORKSPACE_QUEUE .. usage.id .. ':' .. Keys.PERSONA_HEADS
  end

  local function getRankingKey(fleet, persona)
    return fleet.keyPrefix .. (persona and Keys.PERSONA_RANKING .. persona or Keys.RANKING)
  end

  -- Writes the workspace's entry for a first ticket of `order`, or removes it if that is nil.
  local function writeEntry(usage, persona, order)
    if not usage.rankMember then return end
    local key = getRankingKey(usage.fleet, persona)
    if not order then return call('ZREM', key, usage.rankMember) end
    call('ZADD', key, usage.rankTier + Tickets.getPriorityRank(order), usage.rankMember)
  end

  -- Writes all of the workspace's entries, after removing those of `previousMember` (optional).
  local function writeAllEntries(usage, previousMember)
    local fleet = usage.fleet
    local function replaceEntry(persona, order)
      if previousMember then call('ZREM', getRankingKey(fleet, persona), previousMember) end
      writeEntry(usage, persona, order)
    end
    replaceEntry(nil, usage.firstOrder)
    if fleet.state.seats == fleet.state.wildcardSeats then return end
    local heads = call('ZINTER', 2, getHeadsKey(usage), fleet.keyPrefix .. Keys.SERVED_PERSONAS,
      'WEIGHTS', 1, 0, 'WITHSCORES')
    for index = 1, #heads, 2 do replaceEntry(heads[index], tonumber(heads[index + 1])) end
    WorkBudget.spend(#heads)
  end

  local function updatePersonaHead(usage, persona)
    local _, order = QueueIndex.readHead(usage, Keys.PERSONA_INDEX .. persona)
    local changedCount = order and call('ZADD', getHeadsKey(usage), 'CH', order, persona)
      or call('ZREM', getHeadsKey(usage), persona)
    if changedCount > 0 and usage.rankMember and PersonaGraph.isServed(usage.fleet, persona) then
      writeEntry(usage, persona, order)
    end
  end

  local function updateWaitingWorkspaces(usage, isWaiting)
    local fleet = usage.fleet
    local key, state = fleet.keyPrefix .. Keys.WAITING_WORKSPACES, Fleets.markDirty(fleet)
    if isWaiting then call('ZADD', key, 0, usage.id) else call('ZREM', key, usage.id) end
    state.waitingWorkspaces = state.waitingWorkspaces + (isWaiting and 1 or -1)
    if state.soleWorkspace then WorkspaceUsage.save(WorkspaceUsage.get(fleet, state.soleWorkspace)) end
    state.soleWorkspace = state.waitingWorkspaces == 1 and call('ZRANGE', key, 0, 0)[1] or nil
  end

  local function updateFirstTicket(usage)
    local ticket, oldestJoinedMs = QueueIndex.findFirstWaiting(usage)
    if (ticket == nil) ~= (usage.firstTicket == nil) then updateWaitingWorkspaces(usage, ticket ~= nil) end
    local oldestWaitsKey = usage.fleet.keyPrefix .. Keys.OLDEST_WAITS
    if not ticket then
      call('ZREM', oldestWaitsKey, usage.id)
    elseif oldestJoinedMs ~= usage.oldestJoinedMs then
      call('ZADD', oldestWaitsKey, oldestJoinedMs, usage.id)
    end
    local hasSamePriority = ticket and usage.firstOrder
      and Tickets.getPriorityRank(ticket.order) == Tickets.getPriorityRank(usage.firstOrder)
    usage.firstTicket, usage.firstOrder = ticket and ticket.key, ticket and ticket.order
    usage.oldestJoinedMs = oldestJoinedMs
    if not hasSamePriority then writeEntry(usage, nil, usage.firstOrder) end
  end

  local function updateRank(usage)
    local fleet, heldCount = usage.fleet, WorkspaceUsage.countHeldSeats(usage)
    local demand = math.min(usage.waiting, WorkspaceUsage.countAllowedSeats(usage))
    if demand ~= usage.demand then Fleets.incrementCounter(fleet, 'waitingDemand', demand - usage.demand) end
    usage.demand = demand
    if fleet.state.soleWorkspace == usage.id then return end

    local member, tier
    if demand > 0 then
      local share = math.floor(heldCount * SHARE_SCALE / usage.limits.weight)
      member = string.format(SHARE_AND_TURN_FORMAT, share, usage.turn) .. usage.id
      tier = heldCount < usage.limits.guaranteedSeats and 0 or Tickets.MAX_PRIORITY + 1
    end
    if member == usage.rankMember and tier == usage.rankTier then return end
    local previousMember = usage.rankMember
    usage.rankMember, usage.rankTier = member, tier
    writeAllEntries(usage, previousMember)
  end

  -- Applies the changes to usage records to the rankings and to the fleet's workspace counts.
  function WorkspaceRanking.applyChanges()
    local changed = WorkspaceUsage.changed
    if not changed[1] then return end
    -- `updateFirstTicket` may append to the list, and decides `soleWorkspace` for `updateRank`.
    for _, usage in ipairs(changed) do
      for persona in pairs(usage.stalePersonas or {}) do updatePersonaHead(usage, persona) end
      if usage.hasStaleHead then updateFirstTicket(usage) end
      usage.stalePersonas, usage.hasStaleHead = nil, nil
    end
    for _, usage in ipairs(changed) do
      updateRank(usage)
      usage.isChanged = nil
    end
    WorkspaceUsage.changed = {}
  end
  deferWrite(WorkspaceRanking.applyChanges)

  -- Returns the usage record of the workspace that is first in any ranking of `personas`, or in
  -- RANKING if `personas` is nil.
  local function findFirstWorkspace(fleet, personas)
    if fleet.state.soleWorkspace then return WorkspaceUsage.get(fleet, fleet.state.soleWorkspace) end
    local firstMember, firstScore = nil, math.huge
    for _, persona in ipairs(personas or { false }) do
      local head = call('ZRANGE', getRankingKey(fleet, persona), 0, 0, 'WITHSCORES')
      local member, score = head[1], tonumber(head[2])
      if member and (score < firstScore or score == firstScore and member < firstMember) then
        firstMember, firstScore = member, score
      end
    end
    return firstMember and WorkspaceUsage.get(fleet, string.sub(firstMember, SHARE_AND_TURN_LENGTH + 1))
  end

  -- Returns the ticket that is served next among those with one of `personas`, which must be served
  -- personas, or among all if `personas` is nil.
  function WorkspaceRanking.findNextTicket(fleet, personas)
    WorkspaceRanking.applyChanges()
    local usage = fleet.state.waitingDemand > 0 and findFirstWorkspace(fleet, personas)
    if not usage then return nil end
    if not personas then return Tickets.get(fleet, usage.firstTicket) end

    WorkBudget.spend(#personas)
    local firstPersona, firstOrder = nil, math.huge
    for index, order in ipairs(call('ZMSCORE', getHeadsKey(usage), unpack(personas))) do
      if order and tonumber(order) < firstOrder then firstPersona, firstOrder = personas[index], tonumber(order) end
    end
    return firstPersona and Tickets.get(fleet, (QueueIndex.readHead(usage, Keys.PERSONA_INDEX .. firstPersona)))
  end

  -- Adds the waiting workspaces to the rankings of newly served personas, from `state.rankingCursor`
  -- and within the work budget. Returns whether the rankings are complete.
  function WorkspaceRanking.completeRankings(fleet)
    local state = fleet.state
    while state.rankingCursor and not WorkBudget.isExhausted() do
      WorkspaceRanking.applyChanges()
      local workspace = call('ZRANGE', fleet.keyPrefix .. Keys.WAITING_WORKSPACES,
        state.rankingCursor, '+', 'BYLEX', 'LIMIT', 0, 1)[1]
      Fleets.markDirty(fleet).rankingCursor = workspace and '(' .. workspace
      if workspace then writeAllEntries(WorkspaceUsage.get(fleet, workspace)) end
      WorkBudget.spend(8)
    end
    return not state.rankingCursor
  end
end
