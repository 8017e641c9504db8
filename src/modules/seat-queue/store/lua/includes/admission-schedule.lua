--[[
  When a fleet may give a seat: from `opens_at`, and while the token bucket of
  `admissions_per_minute` has a token. A reservation or an immediate session costs one token.

    tokenCredit, tokenCreditMs  the bucket's level and its time; nil for a full bucket
    admittedCount, admittedS    seats given under either setting; the second of the last one

  A token is TOKEN_COST credits and each millisecond adds `admissions_per_minute` credits, so that
  all arithmetic is on integers.
]]
--- include fleets.lua
--- include timers.lua

local AdmissionSchedule = {}

do
  local TOKEN_COST, BURST_MS, RATE_WINDOW_S = 60000, 1000, 60
  -- A bucket that holds one token would lose every millisecond by which its timer is late.
  local TIMER_TOLERANCE_MS = 250

  local function getCredit(state, rate)
    local capacity = math.max(TOKEN_COST, rate * BURST_MS)
    if not state.tokenCredit then return capacity end
    local credit = state.tokenCredit + math.max(0, nowMs - state.tokenCreditMs) * rate
    return credit <= TOKEN_COST + rate * TIMER_TOLERANCE_MS and credit or math.min(credit, capacity)
  end

  function AdmissionSchedule.isEnabled(fleet)
    return fleet.settings.admissions_per_minute or fleet.state.opensAtMs
  end

  -- The number of seats that may be given at once: math.huge if nothing limits it.
  function AdmissionSchedule.countAllowedSeats(fleet)
    if Fleets.isBeforeOpening(fleet) then return 0 end
    local rate = fleet.settings.admissions_per_minute
    return rate and math.floor(getCredit(fleet.state, rate) / TOKEN_COST) or math.huge
  end

  -- If no seat may be given yet, schedules the timer that assigns the next one, and returns true.
  function AdmissionSchedule.deferIfLimited(fleet)
    if AdmissionSchedule.countAllowedSeats(fleet) > 0 then return false end
    local state, rate = fleet.state, fleet.settings.admissions_per_minute
    local dueMs = Fleets.isBeforeOpening(fleet) and state.opensAtMs
      or state.tokenCreditMs + math.ceil((TOKEN_COST - state.tokenCredit) / rate)
    Timers.scheduleAt(Timers.getRef('next-admission', fleet), dueMs)
    return true
  end

  function AdmissionSchedule.recordAdmission(fleet)
    if not AdmissionSchedule.isEnabled(fleet) then return end
    local state, rate, nowS = Fleets.markDirty(fleet), fleet.settings.admissions_per_minute, math.floor(nowMs / 1000)
    if rate then state.tokenCredit, state.tokenCreditMs = getCredit(state, rate) - TOKEN_COST, nowMs end
    if state.admittedS ~= nowS then
      local key = fleet.keyPrefix .. Keys.ADMITTED_COUNTS
      call('ZREMRANGEBYSCORE', key, '-inf', nowS - RATE_WINDOW_S)
      call('ZADD', key, nowS, state.admittedCount or 0)
    end
    state.admittedCount, state.admittedS = (state.admittedCount or 0) + 1, nowS
  end

  -- The seats given in the current second and the 59 before it.
  function AdmissionSchedule.countRecentAdmissions(fleet)
    local earlierCount = call('ZRANGE', fleet.keyPrefix .. Keys.ADMITTED_COUNTS,
      math.floor(nowMs / 1000) - RATE_WINDOW_S + 1, '+inf', 'BYSCORE', 'LIMIT', 0, 1)[1]
    return earlierCount and fleet.state.admittedCount - earlierCount or 0
  end
end
