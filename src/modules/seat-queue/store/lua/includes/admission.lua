--[[
  Admission requests that modify the queue or the seats. `request` is a `Poll` and each result is a
  `PollResult` (see seat-scripts.ts). `sessionIdSeed` is passed to `Sessions.startSession`.
]]
--- include poll-interval.lua
--- include sessions.lua
--- include ticket-scan.lua

local Admission = {}

function Admission.buildReadyResult(fleet, session)
  local connectUrl = Pods.get(fleet, session.host).connect_url
  return { outcome = 'ready', session = session, connectUrl = connectUrl }
end

function Admission.claimSeat(fleet, request, ticket, sessionIdSeed)
  local pod = Reservations.releaseSeat(ticket, 'claimed')
  TicketQueue.removeTicket(ticket, 'claimed')
  local session = Sessions.startSession(fleet, pod, request, ticket, sessionIdSeed)
  local result = Admission.buildReadyResult(fleet, session)
  result.waitedMs = nowMs - ticket.joinedMs
  return result
end

-- Returns the result that refuses a new waiter of the workspace, if a `max_waiting` is reached.
local function checkWaitingLimits(usage)
  local fleet, workspaceLimit = usage.fleet, usage.limits.maxWaiting
  if workspaceLimit and usage.waiting >= workspaceLimit then
    return { outcome = 'queue_full', count = usage.waiting, limit = workspaceLimit, isWorkspaceLimit = true }
  end
  local waitingCount, limit = QueueIndex.countWaiting(fleet), fleet.settings.max_waiting
  if waitingCount < limit then return nil end
  WorkspaceRanking.applyChanges()
  local workspaceCount = fleet.state.waitingWorkspaces + (usage.waiting == 0 and 1 or 0)
  if usage.waiting * workspaceCount >= limit or waitingCount >= 2 * limit then
    return { outcome = 'queue_full', count = waitingCount, limit = limit }
  end
end

-- If no pod accepts `persona`, returns the listed personas, so that the caller can reject a
-- misspelling. Lua cannot compare Unicode text without regard to case.
local function checkPersonaListed(fleet, persona)
  local key = fleet.keyPrefix .. Keys.PERSONA_POD_COUNTS
  if fleet.state.wildcardSeats > 0 or call('HEXISTS', key, persona) == 1 then return nil end
  local listedPersonas = call('HKEYS', key)
  return listedPersonas[1] and { outcome = 'persona_unlisted', listedPersonas = listedPersonas }
end

-- Starts a session if a seat is available, and otherwise enqueues a ticket.
function Admission.admitNewRequest(fleet, request, sessionIdSeed)
  local joinOptions, usage = request.join, WorkspaceUsage.get(fleet, request.workspace)
  if joinOptions.limits then Reservations.applyLimits(usage, joinOptions.limits) end
  local unlisted = request.persona and not joinOptions.allowsUnlistedPersona and checkPersonaListed(fleet, request.persona)
  if unlisted then return unlisted end
  local activeCount = usage.tickets + usage.sessions
  if joinOptions.maxActive and activeCount >= joinOptions.maxActive then
    return { outcome = 'quota_exceeded', count = activeCount, limit = joinOptions.maxActive }
  end
  local pod = Reservations.findAvailablePod(usage, request.persona)
  local rejection = not pod and checkWaitingLimits(usage)
  if rejection then return rejection end

  UsageMeter.incrementCounter(usage, 'joined')
  History.recordJoin(usage, joinOptions.priority, request.persona)
  local result
  if pod then
    WorkspaceUsage.advanceTurn(usage)
    AdmissionSchedule.recordAdmission(fleet)
    local session = Sessions.startSession(fleet, pod, request, nil, sessionIdSeed)
    result = Admission.buildReadyResult(fleet, session)
  else
    local ticket = {
      key = request.ticket, fleet = fleet, workspace = request.workspace, persona = request.persona,
      notify = request.notify or nil, rejoined = joinOptions.rejoin, user = request.user,
      -- Listed so that the table is allocated once, at its final size.
      order = 0, joinedMs = 0, touchedMs = 0,
    }
    result = TicketQueue.enqueueTicket(ticket, joinOptions.priority)
    PollInterval.grant(ticket, result, request.positionLimits)
    IdleChecks.scheduleCheck(ticket)
    if ticket.user then SubjectIndex.add(fleet, Keys.SUBJECT_TICKETS, ticket) end
    if joinOptions.hasPositionSubscribers then
      TicketScan.setPositionSubscription(fleet, request.workspace, true, 1)
    end
    Positions.subscribe(ticket)
  end
  result.joined = true
  return result
end

-- Replaces the ticket's notify target, or removes it if `notify` is nil.
function Admission.updateNotifyTarget(ticket, notify)
  ticket.notify = notify
  Tickets.save(ticket)
  IdleChecks.scheduleCheck(ticket)
  Positions.subscribe(ticket)
end
