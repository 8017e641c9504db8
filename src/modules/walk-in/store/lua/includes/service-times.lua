--[[
  Measures each named counter's service time, and decides which counters are working.

  `state.counters` maps a name to { startedMs, endedMs?, totalMs, weight }: its current service, on
  `Queue.uptimeClockMs`, and the exponentially weighted sum of its samples. `state.serviceTimes` is
  the same sum over all counters. absences.lua adds its own fields.
]]
--- include queue.lua
--- include absences.lua

local ServiceTimes = {}

do
  -- Past it, the counter with the oldest dequeue is evicted.
  local MAX_COUNTER_COUNT = 50
  local SAMPLE_DECAY = 0.995
  -- The weight, in samples, of `typicalServiceS` in the pooled mean, and when it has fallen to 0.
  local TYPICAL_WEIGHT, TYPICAL_MAX_SAMPLES = 2, 20
  -- The weight, in samples, of the pooled mean in a counter's mean.
  local POOLED_WEIGHT = 8
  -- A service that has no recorded end after this many means is taken to include a break.
  local MAX_SERVICE_MEANS = 3
  -- A counter that is free for longer than this while entries wait is absent.
  local MAX_IDLE_MS = 90 * 1000
  -- A counter that is inactive for this much longer than allowed is absent, even if nobody waits.
  local MAX_BREAK_MS = 30 * 60 * 1000
  -- The assumed squared coefficient of variation of service times.
  local SQUARED_VARIATION = 0.25
  -- The expected rest of a service that has passed its mean.
  local MIN_REMAINING_MEANS = 0.375
  -- Bounds the size of a move in the position log.
  local MAX_PACE_CHANGE_COUNT = 12
  -- Predicted absences further ahead than this are ignored.
  local FORECAST_MS = 4 * 3600 * 1000

  local function addSample(sum, sampleMs)
    sum.totalMs, sum.weight = sum.totalMs * SAMPLE_DECAY + sampleMs, sum.weight * SAMPLE_DECAY + 1
  end

  local function getMeanMs(sum, priorMs, priorWeight)
    return math.max(1, (sum.totalMs + priorMs * priorWeight) / (sum.weight + priorWeight))
  end

  local function getPooledMeanMs(queue)
    local sum = queue.state.serviceTimes
    local typicalWeight = TYPICAL_WEIGHT * math.max(0, 1 - sum.weight / TYPICAL_MAX_SAMPLES)
    return getMeanMs(sum, queue.settings.typicalServiceS * 1000, typicalWeight)
  end

  -- How long entries have been waiting since `fromMs`.
  local function getBacklogMs(queue, fromMs)
    local clockMs = Queue.uptimeClockMs
    return clockMs - math.max(fromMs, queue.state.nonEmptySinceMs or clockMs)
  end

  -- The time that the counter's last entry cost it, or nil if idle time cannot be told from it.
  local function measureService(queue, counter)
    local maxMs = MAX_SERVICE_MEANS * getMeanMs(counter, getPooledMeanMs(queue), POOLED_WEIGHT)
    local serviceMs = (counter.endedMs or Queue.uptimeClockMs) - counter.startedMs
    if serviceMs > maxMs + MAX_BREAK_MS then return nil end
    if counter.endedMs then
      local idleMs = getBacklogMs(queue, counter.endedMs)
      return serviceMs + (idleMs <= MAX_IDLE_MS and idleMs or 0)
    end
    if getBacklogMs(queue, counter.startedMs) < math.min(serviceMs, MAX_IDLE_MS) then return nil end
    return math.min(serviceMs, maxMs)
  end

  -- How long past its allowed idle or service time the counter has been inactive; nil if working.
  local function getAbsentMs(queue, counter, meanMs)
    local sinceMs = counter.endedMs or counter.startedMs
    local allowedMs = counter.endedMs and MAX_IDLE_MS or MAX_SERVICE_MEANS * meanMs
    local absentMs = Queue.uptimeClockMs - sinceMs - allowedMs
    if absentMs > MAX_BREAK_MS or getBacklogMs(queue, sinceMs) > allowedMs then return absentMs end
  end

  -- A counter that was idle because the queue was empty was not on a break.
  local function recordAbsenceIfAny(queue, counter)
    local meanMs = getMeanMs(counter, getPooledMeanMs(queue), POOLED_WEIGHT)
    local startMs = (counter.lastActiveMs or nowMs) + (counter.endedMs and 0 or meanMs)
    local wasNeeded = getBacklogMs(queue, counter.endedMs or counter.startedMs) > MAX_IDLE_MS
    local wasOnBreak = wasNeeded and getAbsentMs(queue, counter, meanMs)
    if wasOnBreak or nowMs - startMs > Absences.MAX_BREAK_MS then Absences.record(counter, startMs) end
  end

  local function evictOldestIfFull(counters)
    local count, oldestName = 0, nil
    for name, counter in pairs(counters) do
      count = count + 1
      if not oldestName or counter.startedMs < counters[oldestName].startedMs then
        oldestName = name
      end
    end
    if count >= MAX_COUNTER_COUNT then counters[oldestName] = nil end
  end

  function ServiceTimes.recordStart(queue, name)
    local state = queue.state
    state.counters = state.counters or {}
    state.serviceTimes = state.serviceTimes or { totalMs = 0, weight = 0 }
    local counter = state.counters[name]
    if counter then recordAbsenceIfAny(queue, counter) end
    local sampleMs = counter and measureService(queue, counter)
    if sampleMs then
      addSample(counter, math.max(0, sampleMs))
      addSample(state.serviceTimes, math.max(0, sampleMs))
    elseif not counter then
      evictOldestIfFull(state.counters)
      counter = { totalMs = 0, weight = 0, createdMs = nowMs }
      state.counters[name] = counter
    end
    counter.startedMs, counter.endedMs, counter.lastActiveMs = Queue.uptimeClockMs, nil, nowMs
  end

  function ServiceTimes.recordEnd(queue, name)
    local counter = queue.state.counters and queue.state.counters[name]
    if not counter then return end
    counter.endedMs, counter.lastActiveMs, queue.pace = Queue.uptimeClockMs, nowMs, nil
  end

  -- Returns the share of its rate that a counter contributes now, and its remaining service time in
  -- means. Appends the predicted changes of the total rate to `rateChanges`.
  local function forecastCounter(queue, counter, meanMs, rateChanges)
    local function addChange(delayMs, share)
      if delayMs < FORECAST_MS then table.insert(rateChanges, { delayMs, share / meanMs }) end
    end
    local absentMs = getAbsentMs(queue, counter, meanMs)
    local returnMs = absentMs and counter.absences and Absences.predictReturnMs(counter)
    if absentMs and not returnMs then
      local delayMs = Absences.assumeReturnMs(counter)
      if delayMs then addChange(delayMs, Absences.AVAILABILITY) end
      return 0, 0
    end

    -- A call precedes its service, so the rate of calls changes half a service before an absence does.
    local leadMs = meanMs / 2
    Absences.forEachUpcoming(counter, returnMs and returnMs + 1 or 0, FORECAST_MS,
      function(delayMs, durationMs)
        local startMs = math.max(0, delayMs - leadMs)
        addChange(startMs, -1)
        addChange(startMs + durationMs, 1)
      end)
    if returnMs then
      addChange(math.max(0, returnMs - leadMs), 1)
      return 0, 0
    end
    local breakDelayMs = Absences.assumeBreakDelayMs(counter)
    if breakDelayMs then addChange(breakDelayMs, Absences.AVAILABILITY - 1) end
    local elapsedMeans = (Queue.uptimeClockMs - counter.startedMs) / meanMs
    return 1, counter.endedMs and 0 or math.max(MIN_REMAINING_MEANS, 1 - elapsedMeans)
  end

  -- Returns nil if no counter is working or expected.
  function ServiceTimes.getPace(queue)
    if not queue.state.counters then return nil end
    local pooledMeanMs, slowestMeanMs = getPooledMeanMs(queue), 0
    local ratePerMs, workingCount, remainingMeans, rateChanges = 0, 0, 0, {}
    for _, counter in pairs(queue.state.counters) do
      local meanMs = getMeanMs(counter, pooledMeanMs, POOLED_WEIGHT)
      local share, remaining = forecastCounter(queue, counter, meanMs, rateChanges)
      if share > 0 then slowestMeanMs = math.max(slowestMeanMs, meanMs) end
      ratePerMs = ratePerMs + share / meanMs
      workingCount, remainingMeans = workingCount + share, remainingMeans + share * remaining
    end
    if workingCount == 0 and #rateChanges == 0 then return nil end

    -- At least one counter is taken to stay until the queue is empty.
    local minRatePerMs = 1 / (slowestMeanMs > 0 and slowestMeanMs or pooledMeanMs)
    local pace = { intervalMs = 1 / math.max(minRatePerMs, ratePerMs) }
    -- The constant term of the renewal function of `workingCount` counters, in intervals.
    local offset = remainingMeans - workingCount * (1 + SQUARED_VARIATION) / 2
      - (1 - SQUARED_VARIATION) / 2
    pace.offsetMs = math.max(-1, offset) * pace.intervalMs

    table.sort(rateChanges, function(a, b) return a[1] < b[1] end)
    for index = 1, math.min(#rateChanges, MAX_PACE_CHANGE_COUNT) do
      ratePerMs = ratePerMs + rateChanges[index][2]
      pace.changes = pace.changes or {}
      pace.changes[index] = { rateChanges[index][1], 1 / math.max(minRatePerMs, ratePerMs) }
    end
    return pace
  end
end
