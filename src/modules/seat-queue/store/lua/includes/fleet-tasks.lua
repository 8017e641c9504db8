--[[
  Work on a fleet that is too long for one script call. Both the request that caused it and a timer
  run its steps, so it completes even if the requesting node stops.
]]
--- include pod-changes.lua
--- include ticket-scan.lua

local FleetTasks = {}

do
  local function runDeletionStep(fleet)
    local host = call('ZRANGE', fleet.keyPrefix .. Keys.POD_HOSTS, 0, 0)[1]
    if host then return PodChanges.removePod(fleet, Pods.get(fleet, host)) end
    call('UNLINK', fleet.keyPrefix .. Keys.WORKSPACE_USAGE)
    call('UNLINK', fleet.keyPrefix .. Keys.ADMITTED_COUNTS)
    History.deleteLists(fleet)
    Fleets.delete(fleet)
  end

  -- Runs one step of the first pending task. Returns false if no task was pending.
  function FleetTasks.runStep(fleet)
    local pendingHost = call('SRANDMEMBER', fleet.keyPrefix .. Keys.PENDING_PODS)
    if pendingHost then
      PodChanges.reconcilePod(fleet, Pods.get(fleet, pendingHost))
    elseif fleet.state.hasPendingAssignment then
      Reservations.resumeAssignment(fleet)
    elseif fleet.state.scanCursor then
      TicketScan.runStep(fleet)
    elseif fleet.state.sessionCursor then
      Sessions.rescheduleTimeouts(fleet)
    elseif fleet.state.closed then
      runDeletionStep(fleet)
    else
      return false
    end
    Timers.scheduleFleetTasks(fleet)
    return true
  end
end
