--[[
  Reads a ticket without modifying it or applying its timeouts.

  Input:  fleet, ticket
  Result: claimDeadline (if reserved), lastNotifiedPosition, lastNotifiedMs; or false if the
          ticket does not exist
  Events: none
  Keys:   reads FLEETS and TICKETS
]]
--- include ../includes/tickets.lua

local fleet = Fleets.get(input.fleet)
local ticket = fleet and Tickets.get(fleet, input.ticket)
if not ticket then return false end
return {
  claimDeadline = ticket.host and ticket.deadlineS,
  lastNotifiedPosition = ticket.lastNotifiedPosition,
  lastNotifiedMs = ticket.lastNotifiedMs,
}
