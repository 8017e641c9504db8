--[[
  Starts or stops position events for a workspace's tickets that have no notify target.

  Input:  fleet, revision, workspace, hasPositionSubscribers
  Result: hasPendingTasks; or outcome stale_revision
  Events: none
  Keys:   fleet keys; timers
]]
--- include ../includes/ticket-scan.lua

local fleet = Fleets.get(input.fleet, input.revision)
if not fleet then return { outcome = 'stale_revision' } end

local hasStartedScan =
  TicketScan.setPositionSubscription(fleet, input.workspace, input.hasPositionSubscribers, 0)
return { hasPendingTasks = hasStartedScan }
