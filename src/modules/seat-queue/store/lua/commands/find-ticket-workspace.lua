--[[
  Finds the workspace of a ticket that is queued or has a session, without modifying either.

  Input:  fleet, ticket
  Result: the workspace's id, or false
  Events: none
  Keys:   reads FLEETS, TICKETS, CLAIMS and SESSIONS
]]
--- include ../includes/sessions.lua

local fleet = Fleets.get(input.fleet)
local record = fleet and (Tickets.get(fleet, input.ticket)
  or Sessions.get(call('HGET', fleet.keyPrefix .. Keys.CLAIMS, input.ticket)))
return record and record.workspace or false
