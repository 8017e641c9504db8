--[[
  Creates or updates a pod, and renews its `ttl_s`.

  Input:  fleet, revision, host, changes (a null clears a field), maxPersonas, expected (the
          settings that the caller read; false for no pod)
  Result: outcome put, with pod, changed and hasPendingTasks; or outcome seats_required,
          too_many_personas, unexpected_settings or stale_revision
  Events: queue.claimable and queue.dropped from assigning seats
  Keys:   all key groups; timers; outbox
]]
--- include ../includes/pod-changes.lua

local fleet = Fleets.get(input.fleet, input.revision)
if not fleet then return { outcome = 'stale_revision' } end

local pod, changes = PodChanges.getActivePod(fleet, input.host), input.changes
if not pod and not changes.seats then return { outcome = 'seats_required' } end
local isChanged = not pod or PodChanges.hasChanges(pod, changes)
local isAsExpected = (pod ~= nil) == (input.expected ~= false)
  and not (pod and PodChanges.hasChanges(pod, input.expected))
-- Without a change there is no conflict, which makes a resent call succeed.
if isChanged and not isAsExpected then return { outcome = 'unexpected_settings' } end
if isChanged and type(changes.personas) == 'table'
  and PodChanges.countDistinctPersonas(fleet, pod, changes.personas) > input.maxPersonas then
  return { outcome = 'too_many_personas' }
end

pod = pod or PodChanges.createPod(fleet, input.host)
local hasPendingTasks = isChanged and not PodChanges.updatePod(fleet, pod, changes)
pod.lastHeartbeatMs = nowMs
Pods.save(fleet, pod)
PodChanges.enforcePodTtl(fleet, pod)
return { outcome = 'put', pod = pod, changed = isChanged, hasPendingTasks = hasPendingTasks }
