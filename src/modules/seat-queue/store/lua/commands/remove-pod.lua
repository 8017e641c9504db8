--[[
  Removes a pod, ends its sessions and moves its reservations to other pods.

  Input:  fleet, revision, host, expected (the settings that the caller read)
  Result: wasRemoved, hasPendingTasks; or outcome stale_revision
  Events: session.ended; queue.claimable and queue.dropped from reassigning seats
  Keys:   all key groups; timers; outbox
]]
--- include ../includes/pod-changes.lua

local fleet = Fleets.get(input.fleet, input.revision)
if not fleet then return { outcome = 'stale_revision' } end

local pod = PodChanges.getActivePod(fleet, input.host)
if not pod or PodChanges.hasChanges(pod, input.expected) then
  return { wasRemoved = false, hasPendingTasks = false }
end
return { wasRemoved = true, hasPendingTasks = not PodChanges.removePod(fleet, pod) }
