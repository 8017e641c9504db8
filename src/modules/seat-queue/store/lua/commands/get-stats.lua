--[[
  Reads a fleet's statistics, including the 1,000 personas with the most waiting tickets.

  Input:  fleet, revision
  Result: see `FleetStats` in seat-scripts.ts; or outcome stale_revision
  Events: none
  Keys:   reads the fleet and ticket keys
]]
--- include ../includes/admission-schedule.lua
--- include ../includes/queue-index.lua

local fleet = Fleets.get(input.fleet, input.revision)
if not fleet then return { outcome = 'stale_revision' } end

local oldestJoinedMs = call('ZRANGE', fleet.keyPrefix .. Keys.OLDEST_WAITS, 0, 0, 'WITHSCORES')[2] or nowMs

local countsByPersona = {}
local entries = call('ZRANGE', fleet.keyPrefix .. Keys.WAITING_PERSONAS, 0, 999, 'REV', 'WITHSCORES')
for index = 1, #entries, 2 do countsByPersona[entries[index]] = tonumber(entries[index + 1]) end

local state = fleet.state
return {
  seats = state.seats,
  seated = state.seated,
  reserved = state.reserved,
  waiting = QueueIndex.countWaiting(fleet),
  free = fleet.settings.paused and 0 or math.min(state.free, AdmissionSchedule.countAllowedSeats(fleet)),
  demand = state.seated + state.reserved + state.waitingDemand,
  oldest_wait_s = math.floor(math.max(0, nowMs - oldestJoinedMs) / 1000),
  admitted_last_minute = AdmissionSchedule.isEnabled(fleet) and AdmissionSchedule.countRecentAdmissions(fleet),
  by_persona = countsByPersona,
}
