--[[
  Runs a batch of status reads and admission requests. See `Poll` and `PollResult` in
  seat-scripts.ts.

  Input:  polls, a list of `PollGroup`; sessionPrefix and nonce, from which session ids are generated
  Result: nowMs, and results: one for each ticket key
  Events: session.started; any event from a timeout that is due on a polled ticket or session
  Keys:   FLEETS, the ticket keys and the pod keys for a poll that only reads a position; otherwise
          all key groups, timers and outbox
]]
--- include ../includes/expiry-rules.lua
--- include ../includes/poll-interval.lua
--- include ../includes/queue-position.lua

-- Redis recreates a script's functions on every call, and these modules cost as much as three
-- polls. Most polls only update `touchedMs`, so the modules are defined on first use.
local mutationModules
local function loadMutationModules()
  if mutationModules then return mutationModules end
--- include ../includes/request-resolution.lua
  mutationModules = {
    Admission = Admission, QueueIndex = QueueIndex, Sessions = Sessions, TicketExpiry = TicketExpiry,
    Cancellations = Cancellations, RequestResolution = RequestResolution, IdleChecks = IdleChecks,
  }
  return mutationModules
end

local sessionIdSeed = { prefix = input.sessionPrefix, nonce = input.nonce }

local function getActiveTicket(ticket, poll)
  if not ticket or ticket.workspace ~= poll.workspace then return nil end
  local mayHaveDueTimeout = ticket.host or ExpiryRules.getDropReason(ticket)
  if mayHaveDueTimeout then return loadMutationModules().TicketExpiry.applyTimeouts(ticket) end
  return ticket
end

-- Restarts the ticket's idle timeout, and returns its `QueuePosition`.
local function touchTicket(ticket, poll)
  local getPosition = mutationModules and mutationModules.QueueIndex.getPosition or QueuePosition.get
  local queuePosition = getPosition(ticket)
  local isSleepShorter = PollInterval.grant(ticket, queuePosition, poll.positionLimits)
  Tickets.touch(ticket)
  if isSleepShorter then loadMutationModules().IdleChecks.scheduleCheck(ticket) end
  return queuePosition
end

local function handleStatusRead(fleet, poll, ticket)
  if not ticket then
    local session = loadMutationModules().Sessions.findByTicket(fleet, poll.ticket, poll.workspace)
    return { outcome = 'unknown', claimed = session ~= nil }
  end
  if ticket.pendingCancel then loadMutationModules().Cancellations.revokeCancel(ticket, poll) end
  if poll.stream and not ticket.hasStream then
    ticket.hasStream = true
    Tickets.save(ticket)
  end
  return touchTicket(ticket, poll)
end

local function handleAdmissionRequest(fleet, poll, ticket)
  local mayReferToOther = not ticket or ticket.rejoined
    or poll.onePerSubject and (ticket.host or not Tickets.belongsToUser(ticket, poll.user))
  if mayReferToOther then
    local result
    result, ticket = loadMutationModules().RequestResolution.resolve(fleet, poll, ticket)
    if result then return result end
  end
  if not ticket and not poll.join then return { outcome = 'unknown' } end
  if not ticket then return loadMutationModules().Admission.admitNewRequest(fleet, poll, sessionIdSeed) end
  if poll.persona and poll.persona ~= ticket.persona then return { outcome = 'persona_mismatch' } end
  if ticket.pendingCancel then loadMutationModules().Cancellations.revokeCancel(ticket, poll) end
  if ticket.host and not ticket.pendingCancel then
    return loadMutationModules().Admission.claimSeat(fleet, poll, ticket, sessionIdSeed)
  end

  local queuePosition = touchTicket(ticket, poll)
  -- A client that is told `claimable` retries at once, and this ticket cannot be claimed yet.
  if ticket.pendingCancel then queuePosition.claimDeadline = nil end
  if ticket.key ~= poll.ticket then queuePosition.ticket = ticket.key end
  if poll.notify ~= nil and (poll.notify or nil) ~= ticket.notify then
    loadMutationModules().Admission.updateNotifyTarget(ticket, poll.notify or nil)
  end
  return queuePosition
end

local results = {}
for _, group in ipairs(input.polls) do
  local request, keys = group[1], group[2]
  local fleet = Fleets.get(request.fleet, request.revision)
  local handlePoll = request.credential and handleAdmissionRequest or handleStatusRead
  local tickets = fleet and Tickets.load(fleet, keys)
  for index = 1, #keys do
    request.ticket = keys[index]
    results[#results + 1] = fleet and handlePoll(fleet, request, getActiveTicket(tickets[request.ticket], request))
      or { outcome = 'stale_revision' }
  end
end
return { nowMs = nowMs, results = results }
