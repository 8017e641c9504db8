--[[
  Drops one ticket for the operator, with the reason of a drain.

  Input:  fleet, ticket
  Result: the ticket's workspace, or false if it is not live
  Events: queue.dropped; queue.claimable if its seat is reassigned
  Keys:   all key groups; timers; outbox
]]
--- include ../includes/ticket-expiry.lua

local fleet = Fleets.get(input.fleet)
local ticket = fleet and TicketExpiry.applyTimeouts(Tickets.get(fleet, input.ticket))
if not ticket then return false end
TicketExpiry.dropTicket(ticket, 'drained')
return ticket.workspace
