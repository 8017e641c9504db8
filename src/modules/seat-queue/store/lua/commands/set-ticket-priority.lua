--[[
  Changes a ticket's priority. It keeps its arrival, its reservation and its idle deadline. No seat
  needs assigning, because the set of waiting tickets is unchanged.

  Input:  fleet, ticket, priority
  Result: whether the ticket is live
  Events: any from a timeout that is due on the ticket
  Keys:   all key groups; timers; outbox
]]
--- include ../includes/ticket-expiry.lua

local fleet = Fleets.get(input.fleet)
local ticket = fleet and TicketExpiry.applyTimeouts(Tickets.get(fleet, input.ticket))
if not ticket then return false end

local rankChange = Tickets.getPriority(ticket) - input.priority
TicketQueue.reorderTicket(ticket, ticket.order + rankChange * Tickets.PRIORITY_SPAN)
return true
