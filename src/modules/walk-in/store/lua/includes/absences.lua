--[[
  Predicts a counter's breaks and closing from those of its last working day. `counter.absences` is a
  list of { startMs, durationMs }, newest first, and `counter.lastActiveMs` is when it last called or
  completed. `counter.createdMs` is its first call.
]]
local Absences = {}

do
  local MINUTE_MS, DAY_MS = 60 * 1000, 24 * 3600 * 1000
  local MIN_DURATION_MS = 5 * MINUTE_MS
  local MAX_COUNT = 6
  -- How far an absence may be from its predicted time, and still be the same one.
  local TOLERANCE_MS = 20 * MINUTE_MS
  -- A counter that has been inactive for longer than a long weekend is not expected back.
  local MAX_INACTIVE_MS = 4 * DAY_MS
  -- A longer absence is a closing, which ends at a time of day and not after a duration.
  Absences.MAX_BREAK_MS = 240 * MINUTE_MS

  -- The prior for absences that no earlier day predicts. A counter takes a break after WORK_MS, and
  -- is then present for the share AVAILABILITY of the time. An absence is a break of about
  -- TYPICAL_BREAK_MS, unless it outlasts MAX_UNPREDICTED_BREAK_MS.
  local WORK_MS = 120 * MINUTE_MS
  local TYPICAL_BREAK_MS, MAX_UNPREDICTED_BREAK_MS = 20 * MINUTE_MS, 60 * MINUTE_MS
  Absences.AVAILABILITY = 0.8

  -- Records an absence that ends now, and drops those that it or a later day has replaced.
  function Absences.record(counter, startMs)
    if nowMs - startMs < MIN_DURATION_MS then return end
    local absences = { { startMs = startMs, durationMs = (nowMs - startMs) % DAY_MS } }
    for _, absence in ipairs(counter.absences or {}) do
      local isRecent = (startMs - absence.startMs) < DAY_MS - TOLERANCE_MS
      if isRecent and #absences < MAX_COUNT then absences[#absences + 1] = absence end
    end
    counter.absences = absences
  end

  -- The time until an absent counter is expected back, or nil if its absence was not predicted.
  function Absences.predictReturnMs(counter)
    if nowMs - counter.lastActiveMs > MAX_INACTIVE_MS then return nil end
    for _, absence in ipairs(counter.absences or {}) do
      local elapsedMs = (nowMs - absence.startMs + TOLERANCE_MS) % DAY_MS - TOLERANCE_MS
      if nowMs - absence.startMs > DAY_MS / 2 and elapsedMs < absence.durationMs + TOLERANCE_MS then
        local isBreak = absence.durationMs <= Absences.MAX_BREAK_MS
        local remainingMs = absence.durationMs - (isBreak and nowMs - counter.lastActiveMs or elapsedMs)
        if remainingMs > -TOLERANCE_MS then return math.max(0, remainingMs) end
      end
    end
  end

  -- The time until an absence that was not predicted ends, or nil if it is taken to be a closing.
  function Absences.assumeReturnMs(counter)
    local elapsedMs = nowMs - counter.lastActiveMs
    if elapsedMs >= MAX_UNPREDICTED_BREAK_MS then return nil end
    return math.max(TYPICAL_BREAK_MS - elapsedMs, elapsedMs / 2)
  end

  -- The time until a counter on its first day is due for a break. Returns nil on later days.
  function Absences.assumeBreakDelayMs(counter)
    if nowMs - (counter.createdMs or 0) > DAY_MS / 2 then return nil end
    local last = counter.absences and counter.absences[1]
    local resumedMs = last and last.startMs + last.durationMs or counter.createdMs
    return math.max(0, resumedMs + WORK_MS - nowMs)
  end

  -- Calls `visit(delayMs, durationMs)` for each absence that starts between `minMs` and `maxMs` from
  -- now. With `minMs` 0, one that is a little overdue starts now.
  function Absences.forEachUpcoming(counter, minMs, maxMs, visit)
    for _, absence in ipairs(counter.absences or {}) do
      local delayMs = (absence.startMs - nowMs + TOLERANCE_MS) % DAY_MS - TOLERANCE_MS
      local isOfEarlierDay = nowMs + delayMs - absence.startMs > DAY_MS / 2
      if isOfEarlierDay and math.max(0, delayMs) >= minMs and delayMs < maxMs then
        visit(math.max(0, delayMs), absence.durationMs)
      end
    end
  end
end
