--[[
  Applies claim deadlines, idle timeouts and drains to a ticket. A script calls `applyTimeouts`
  before it acts on a ticket, so the result is correct even if the ticket's timer is late.
]]
--- include reservations.lua

local TicketExpiry = {}

-- Removes the ticket from the queue, and reassigns its reserved seat if it has one.
function TicketExpiry.dropTicket(ticket, reason)
  local pod = ticket.host and Reservations.releaseSeat(ticket, 'abandoned')
  TicketQueue.removeTicket(ticket, reason)
  if pod then Reservations.assignSeats(ticket.fleet) end
end

do
  local function lapseReservation(ticket)
    local fleet = ticket.fleet
    ticket.lapses = (ticket.lapses or 0) + 1
    if ticket.lapses >= fleet.settings.max_lapses then return TicketExpiry.dropTicket(ticket, 'lapsed') end

    -- The ticket is excluded while its seat is reassigned, then is eligible for any seat still free.
    Reservations.releaseSeat(ticket, 'lapsed')
    Reservations.assignSeats(fleet)
    Reservations.requeueTicket(ticket)
    Reservations.assignSeats(fleet)
  end

  -- Applies every due transition to `ticket` (optional), and returns it if it is still queued.
  function TicketExpiry.applyTimeouts(ticket)
    if not ticket or ticket.isDeleted then return nil end
    -- Removing a large pod takes several script calls, which may not have reached this ticket.
    if ticket.host and Pods.get(ticket.fleet, ticket.host).removed then
      Reservations.revokeSeat(ticket)
    end
    if ticket.host and not ExpiryRules.isDrained(ticket) then
      local deadlineMs = ticket.deadlineS * 1000
      local action = Uptime.evaluateDeadline(ticket.announcedMs, deadlineMs)
      if action == 'renew' then Reservations.startClaimWindow(ticket) end
      if action == 'enforce' and ExpiryRules.getIdleDeadlineMs(ticket) >= deadlineMs then
        lapseReservation(ticket)
      end
      if ticket.isDeleted then return nil end
    end
    local dropReason = ExpiryRules.getDropReason(ticket)
    if not dropReason then return ticket end
    TicketExpiry.dropTicket(ticket, dropReason)
  end
end
