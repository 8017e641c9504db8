--[[
  Finds the session or ticket that an admission request refers to, so that neither one ticket nor,
  with `one_per_subject`, one user gets a second seat. `request` is a `Poll` (see seat-scripts.ts).
]]
--- include admission.lua

local RequestResolution = {}

do
  -- A user has several entries only if they predate `one_per_subject`.
  local MAX_ENTRIES_PER_USER = 100

  local function findFirstOfUser(fleet, keyName, request, getLiveRecord)
    local prefix = SubjectIndex.getUserPrefix(request.user, request.workspace)
    for _, id in ipairs(SubjectIndex.listIds(fleet, keyName, prefix, MAX_ENTRIES_PER_USER)) do
      local record = getLiveRecord(id)
      if record then return record end
    end
  end

  local function findUserSession(fleet, request)
    local session = findFirstOfUser(fleet, Keys.SUBJECT_SESSIONS, request, Sessions.getActiveSession)
    if session and not session.user.isShared and session.ticket ~= request.ticket then
      session.user.isShared = true
      Sessions.save(fleet, session)
    end
    return session
  end

  local function findUserTicket(fleet, request)
    local ticket = findFirstOfUser(fleet, Keys.SUBJECT_TICKETS, request, function(key)
      return TicketExpiry.applyTimeouts(Tickets.get(fleet, key))
    end)
    if ticket and not ticket.user.isShared then
      ticket.user.isShared = true
      Tickets.save(ticket)
    end
    return ticket
  end

  -- Returns a `PollResult` if the request is answered without a ticket. Otherwise returns nil and
  -- the ticket to poll, if there is one. `ticket` is the live ticket that the request names.
  function RequestResolution.resolve(fleet, request, ticket)
    if request.onePerSubject then
      local isOwnTicket = Tickets.belongsToUser(ticket, request.user)
      local session = findUserSession(fleet, request)
      if session then
        if isOwnTicket and not ticket.isDeleted then TicketExpiry.dropTicket(ticket, 'cancelled') end
        return Admission.buildReadyResult(fleet, session)
      end
      if not isOwnTicket then ticket = findUserTicket(fleet, request) or ticket end
    end
    if ticket and not ticket.rejoined then return nil, ticket end

    local ticketKey = ticket and ticket.key or request.ticket
    local session = Sessions.findByTicket(fleet, ticketKey, request.workspace, request.credential)
    if session then
      -- Format 1 let a ticket rejoin while its session was active.
      if ticket and not ticket.isDeleted then TicketExpiry.dropTicket(ticket, 'cancelled') end
      local isAllowed = request.isSecretKey or session.credential == request.credential
      return isAllowed and Admission.buildReadyResult(fleet, session) or { outcome = 'ticket_claimed' }
    end
    if ticket then return nil, ticket end

    -- A newly generated key has no tombstone.
    if request.join and not request.join.rejoin then return nil end
    local deadlineS = Cancellations.findTombstone(fleet, request.workspace, ticketKey)
    if deadlineS then return { outcome = 'ticket_cancelled', claimDeadline = deadlineS } end
  end
end
