--[[
  Reads the wait estimator's input. Pools, sessions, workspaces and tickets are sampled, so the cost
  does not depend on their numbers.

  Input:  fleet, revision, persona (optional), withHistory;
          sampleSize, workspaceSampleSize, largeWorkspaceFraction
  Result: see estimation/fleet-snapshot.reader.ts; or outcome stale_revision
  Events: none
  Keys:   reads FLEETS, SESSIONS, WORKSPACE_USAGE and the ticket, ranking, pod and history keys; may
          cache a route in PERSONA_ROUTES
]]
--- include ../includes/sampling.lua
--- include ../includes/sessions.lua

local MAX_SAMPLED_POOLS = 32
-- A route with more indexes than this is sampled through ANY_PERSONA_INDEX.
local MAX_SAMPLED_INDEXES = 4

local fleet = Fleets.get(input.fleet, input.revision)
if not fleet then return { outcome = 'stale_revision' } end

local state = fleet.state
local sharedSeats = input.persona and PersonaGraph.getSharedSeats(fleet, input.persona) or {}
local seatCount = state.wildcardSeats + (sharedSeats[input.persona or false] or 0)

-- Samples the sessions on the seats that can serve `input.persona`. Omits those on draining pods,
-- whose seats will not be reassigned.
local function sampleEligibleSessions()
  local sampledSeatCount, keys = 0, {}
  for index, poolId in ipairs(Pools.getEligiblePoolIds(fleet, input.persona, MAX_SAMPLED_POOLS)) do
    sampledSeatCount = sampledSeatCount + Pools.get(fleet, poolId).seats
    keys[index] = History.getActiveSessionsKey(fleet, poolId)
  end
  local members, count = Sampling.sampleMembers(keys, input.sampleSize)
  local sinceMs, workspaceIds = {}, {}
  for _, member in ipairs(members) do
    local session = Sessions.get(string.match(member.name, '^%S+'))
    if Pods.getCapacity(Pods.get(fleet, session.host)) > 0 then
      sinceMs[#sinceMs + 1], workspaceIds[#sinceMs + 1] = member.score, session.workspace
    end
  end
  if #sinceMs < #members then count = math.min(sampledSeatCount, math.ceil(count * #sinceMs / #members)) end
  count = math.ceil(count * seatCount / math.max(1, sampledSeatCount))
  return { count = count, sinceMs = sinceMs, workspaceIds = workspaceIds }
end

-- Returns the workspaces that are frequent in `sessionWorkspaceIds`, then a sample of the others
-- that wait. Each item has `usage` and `representedCount`.
local function sampleWorkspaces(sessionWorkspaceIds)
  local workspaces, sessionCounts, isLarge, smallCount = {}, {}, {}, state.waitingWorkspaces
  local minSessionCount = math.ceil(input.sampleSize * input.largeWorkspaceFraction)
  for _, id in ipairs(sessionWorkspaceIds) do
    sessionCounts[id] = (sessionCounts[id] or 0) + 1
    if sessionCounts[id] == minSessionCount then
      local usage = WorkspaceUsage.get(fleet, id)
      workspaces[#workspaces + 1], isLarge[id] = { usage = usage, representedCount = 1 }, true
      if usage.waiting > 0 then smallCount = smallCount - 1 end
    end
  end
  local smallIds = {}
  local waitingKeys = { fleet.keyPrefix .. Keys.WAITING_WORKSPACES }
  for _, member in ipairs((Sampling.sampleMembers(waitingKeys, input.workspaceSampleSize))) do
    if not isLarge[member.name] then smallIds[#smallIds + 1] = member.name end
  end
  for _, id in ipairs(smallIds) do
    table.insert(workspaces, { usage = WorkspaceUsage.get(fleet, id), representedCount = smallCount / #smallIds })
  end
  return workspaces
end

-- Returns the fraction of the seats for `persona` (false for none) that `input.persona` can use.
local sharedFractions = {}
local function getSharedSeatFraction(persona)
  if seatCount == state.seats then return 1 end
  if not sharedFractions[persona] then
    local listedSeats = persona and PersonaGraph.countSeats(fleet, persona) or 0
    sharedFractions[persona] =
      (state.wildcardSeats + (sharedSeats[persona] or 0)) / math.max(1, state.wildcardSeats + listedSeats)
  end
  return sharedFractions[persona]
end

-- Returns each workspace's state and a sample of its tickets in `indexNames`, and the mean of
-- `getFraction(persona)` over those tickets. Tickets for which that is 0 are omitted.
local function describeWorkspaces(workspaces, indexNames, getFraction)
  local waitingCount, descriptions, fractionSum, competingCount = 0, {}, 0, 0
  for _, workspace in ipairs(workspaces) do waitingCount = waitingCount + workspace.usage.waiting end
  for index, workspace in ipairs(workspaces) do
    local usage, keys, ticketKeys, sinceMs, priorities = workspace.usage, {}, {}, {}, {}
    for _, indexName in ipairs(usage.waiting > 0 and indexNames or {}) do
      keys[#keys + 1] = QueueIndex.getKey(fleet, usage.id, Keys.WAITING, indexName)
    end
    local sampleSize = math.max(2, math.ceil(input.sampleSize * usage.waiting / math.max(1, waitingCount)))
    local members, count = Sampling.sampleMembers(keys, sampleSize)
    for memberIndex, member in ipairs(members) do ticketKeys[memberIndex] = member.name end
    local ticketWeight = workspace.representedCount * count / math.max(1, #members)
    for _, ticket in ipairs(Tickets.getMany(fleet, ticketKeys)) do
      local fraction = getFraction(ticket.persona or false)
      if fraction > 0 then
        sinceMs[#sinceMs + 1], priorities[#sinceMs + 1] = ticket.joinedMs, Tickets.getPriority(ticket)
        fractionSum, competingCount = fractionSum + ticketWeight * fraction, competingCount + ticketWeight
      end
    end
    descriptions[index] = {
      id = usage.id,
      representedCount = workspace.representedCount,
      share = QueuePosition.describeShare(usage),
      waitingTickets = {
        count = math.ceil(count * #sinceMs / math.max(1, #members)), sinceMs = sinceMs, priorities = priorities,
      },
    }
  end
  return descriptions, competingCount > 0 and fractionSum / competingCount or 1
end

local activeSessions = sampleEligibleSessions()
local sampledWorkspaces = sampleWorkspaces(activeSessions.workspaceIds)
local indexNames = QueuePosition.getRoute(fleet, input.persona).added
if #indexNames > MAX_SAMPLED_INDEXES then indexNames = { Keys.ANY_PERSONA_INDEX } end
local workspaces, competingFraction = describeWorkspaces(sampledWorkspaces, indexNames, getSharedSeatFraction)

local function listCompetingPersonas()
  local personas = { input.persona }
  for persona in pairs(sharedSeats) do personas[#personas + 1] = persona end
  return personas
end

local function readHistory()
  local members, count = Sampling.sampleMembers({ History.getActiveSessionsKey(fleet) }, input.sampleSize)
  local sinceMs = {}
  for index, member in ipairs(members) do sinceMs[index] = member.score end
  return {
    lists = History.readLists(fleet),
    activeSessions = { count = count, sinceMs = sinceMs },
    -- Without pods that accept any persona, `workspaces` omits the tickets that do not compete.
    workspaces = state.wildcardSeats == 0
      and describeWorkspaces(sampledWorkspaces, QueuePosition.ALL_INDEXES, function() return 1 end) or nil,
  }
end

return {
  version = state.version,
  nowMs = nowMs,
  seats = seatCount,
  fleetSeats = state.seats,
  freeSeats = seatCount == state.seats and state.free
    or math.max(0, math.min(state.free, seatCount - activeSessions.count - state.reserved)),
  activeSessions = activeSessions,
  workspaces = workspaces,
  competingFraction = competingFraction,
  competingPersonas = input.persona and state.wildcardSeats == 0 and listCompetingPersonas() or nil,
  history = input.withHistory and readHistory() or nil,
}
