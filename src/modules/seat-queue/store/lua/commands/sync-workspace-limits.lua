--[[
  Copies a workspace's limits from SQL, and assigns the seats that they allow.

  Input:  fleet, revision, workspace, limits (absent for a workspace that has left the fleet)
  Result: hasPendingTasks; or outcome stale_revision
  Events: queue.claimable and queue.dropped from assigning seats
  Keys:   fleet, ticket, ranking, position, pod and history keys; timers; outbox
]]
--- include ../includes/reservations.lua

local fleet = Fleets.get(input.fleet, input.revision)
if not fleet then return { outcome = 'stale_revision' } end

local usage = WorkspaceUsage.get(fleet, input.workspace)
if input.limits then Reservations.applyLimits(usage, input.limits) else WorkspaceUsage.deleteLimits(usage) end
return { hasPendingTasks = fleet.state.hasPendingAssignment or false }
