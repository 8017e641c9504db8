--[[
  Runs one step of a fleet's pending tasks.

  Input:  fleet
  Result: hasPendingTasks: whether to call again
  Events: queue.claimable, queue.dropped, session.ended
  Keys:   all key groups; timers; outbox
]]
--- include ../includes/fleet-tasks.lua

local fleet = Fleets.get(input.fleet)
return { hasPendingTasks = fleet ~= nil and FleetTasks.runStep(fleet) }
