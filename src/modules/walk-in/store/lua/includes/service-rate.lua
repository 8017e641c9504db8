--[[
  Estimates waits. A `pace` is { intervalMs, offsetMs?, changes? }: position p waits offsetMs + p *
  intervalMs, and each of `changes` is a delay and the interval that applies after it. It comes from
  the counters' service times if dequeues name their counter, and otherwise from the intervals
  between dequeues.

  Those intervals are measured with a timer that runs only while the queue is open and not empty and
  Anteroom is up. `state.intervalMs` is the elapsed time, or nil if there is no dequeue to measure
  from; `state.runningSinceMs` is set while the timer runs.
]]
--- include service-times.lua

local ServiceRate = {}

do
  -- Large enough to average over several counters, and small enough to adapt when one closes.
  local MAX_INTERVAL_COUNT = 20
  -- For this long after a dequeue without a counter, the named counters are not the whole capacity.
  local UNNAMED_DEQUEUE_WINDOW_MS = 3600 * 1000

  local function stopTimer(state)
    if state.intervalMs and state.runningSinceMs then
      state.intervalMs = state.intervalMs + math.max(0, Queue.uptimeClockMs - state.runningSinceMs)
    end
    state.runningSinceMs = nil
    return state.intervalMs
  end

  function ServiceRate.recordDequeue(queue, counterName)
    local state = queue.state
    local intervalMs = stopTimer(state)
    -- The timer is paused while `settings.open` is false, so skip those 0 ms intervals.
    if intervalMs and queue.settings.open then
      table.insert(state.intervalsMs, intervalMs)
      if #state.intervalsMs > MAX_INTERVAL_COUNT then table.remove(state.intervalsMs, 1) end
    end
    state.intervalMs, queue.pace = 0, nil
    if counterName then
      ServiceTimes.recordStart(queue, counterName)
    else
      state.unnamedDequeueMs = Queue.uptimeClockMs
    end
  end

  -- Starts or stops the timer according to the queue's state at the end of a script.
  function ServiceRate.updateTimer(queue)
    local state = queue.state
    local intervalMs = stopTimer(state)
    local isEmpty = Queue.getLength(queue) == 0
    state.nonEmptySinceMs = not isEmpty and (state.nonEmptySinceMs or Queue.uptimeClockMs) or nil
    if not isEmpty then
      if queue.settings.open then state.runningSinceMs = Queue.uptimeClockMs end
    elseif intervalMs ~= 0 then
      -- The queue emptied without a dequeue (as in an overnight expiry): discard the interval.
      state.intervalMs = nil
    end
  end

  -- Until the window is full, `typicalServiceS` is one of its intervals. So n counters that open
  -- together yield typicalServiceS / n, and not the seconds between their first dequeues.
  local function getMeanIntervalMs(queue)
    local intervalsMs = queue.state.intervalsMs
    local priorCount = #intervalsMs < MAX_INTERVAL_COUNT and 1 or 0
    local totalMs = priorCount * queue.settings.typicalServiceS * 1000
    for _, intervalMs in ipairs(intervalsMs) do totalMs = totalMs + intervalMs end
    return totalMs / (#intervalsMs + priorCount)
  end

  function ServiceRate.getPace(queue)
    if not queue.pace then
      local unnamedAgeMs = Queue.uptimeClockMs - (queue.state.unnamedDequeueMs or 0)
      queue.pace = unnamedAgeMs > UNNAMED_DEQUEUE_WINDOW_MS and ServiceTimes.getPace(queue)
        or { intervalMs = getMeanIntervalMs(queue) }
    end
    return queue.pace
  end

  function ServiceRate.estimateWaitS(pace, position)
    local waitMs = (pace.offsetMs or 0) + position * pace.intervalMs
    local intervalMs = pace.intervalMs
    for _, change in ipairs(pace.changes or {}) do
      local delayMs, nextIntervalMs = unpack(change)
      if waitMs <= delayMs then break end
      waitMs, intervalMs = delayMs + (waitMs - delayMs) * nextIntervalMs / intervalMs, nextIntervalMs
    end
    return math.max(1, math.floor(waitMs / 1000 + 0.5))
  end
end
