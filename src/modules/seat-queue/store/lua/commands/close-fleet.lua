--[[
  Starts the deletion of a fleet. Fleet tasks complete it.

  Input:  fleet
  Result: hasPendingTasks
  Events: none; the tasks emit queue.dropped and session.ended
  Keys:   FLEETS; timers
]]
--- include ../includes/ticket-scan.lua

local fleet = Fleets.get(input.fleet)
if not fleet then return { hasPendingTasks = false } end
Fleets.markDirty(fleet).closed = true
TicketScan.startDrain(fleet, '*')
return { hasPendingTasks = true }
