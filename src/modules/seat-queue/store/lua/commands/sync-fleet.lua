--[[
  Copies a fleet's settings from SQL, and also its static pods if the fleet is not yet in Redis.
  Pods may take several calls. Until the last, the revision stays 0, so other calls find it stale.

  Input:  fleet, revision, settings, opensAtMs (optional), drawSecret; pods (each with host and
          settings): a slice, from podOffset, of all podCount pods
  Result: hasPendingTasks; nextPodOffset, if the caller must call again
  Events: queue.claimable and queue.dropped from assigning seats when a pause ends
  Keys:   fleet, ticket, position, pod and history keys; timers; outbox
]]
--- include ../includes/fleet-tasks.lua

local existingFleet = Fleets.get(input.fleet)
if existingFleet and existingFleet.state.revision >= input.revision then
  return { hasPendingTasks = false }
end

local fleet = existingFleet or Fleets.create(input.fleet)
local state, previousSettings, settings = Fleets.markDirty(fleet), fleet.settings, input.settings
state.settings, fleet.settings = settings, settings
TicketScan.setOpeningTime(fleet, input.opensAtMs, input.drawSecret)

if state.revision == 0 then
  -- Redis has lost the earlier slices.
  if not existingFleet and input.podOffset > 0 then return { hasPendingTasks = false, nextPodOffset = 0 } end
  local nextPodOffset = input.podOffset
  for _, staticPod in ipairs(input.pods) do
    if WorkBudget.isExhausted() then break end
    if not Pods.get(fleet, staticPod.host) then
      PodChanges.updatePod(fleet, PodChanges.createPod(fleet, staticPod.host), staticPod.settings)
    end
    nextPodOffset = nextPodOffset + 1
  end
  if nextPodOffset < input.podCount then return { hasPendingTasks = false, nextPodOffset = nextPodOffset } end
end
state.revision = input.revision

-- A timer that fires early is harmless, so only a reduced timeout requires rescheduling.
local function isReduced(name) return existingFleet and settings[name] < previousSettings[name] end
if isReduced('idle_s') or isReduced('notify_idle_s') or isReduced('position_throttle_s') then
  TicketScan.start(fleet)
end
if isReduced('session_idle_s') then
  state.sessionCursor = '0'
  Timers.scheduleFleetTasks(fleet)
end
Reservations.resumeAssignment(fleet)
return { hasPendingTasks = state.hasPendingAssignment or state.isRedrawing or false }
