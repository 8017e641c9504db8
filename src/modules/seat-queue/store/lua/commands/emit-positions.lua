--[[
  Emits the position changes that process-timers.lua collected, with the ETAs that the caller
  computed.

  Input:  positionChanges (each with fleet, ticket and etaSeconds)
  Result: the time of the next timer, or false
  Events: queue.position
  Keys:   fleet, ticket, position and pod keys; timers; outbox
]]
--- include ../includes/positions.lua

for _, change in ipairs(input.positionChanges) do
  local fleet = Fleets.get(change.fleet)
  local ticket = fleet and Tickets.get(fleet, change.ticket)
  if ticket then Positions.emitChange(ticket, change.etaSeconds) end
end
return Timers.getSet('position-events').getNextDueMs()
