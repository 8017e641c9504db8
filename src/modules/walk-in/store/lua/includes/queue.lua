--[[
  Loads and saves the state of one walk-in queue.

  SQL owns the settings. Every request passes its node's copy and the newest revision is stored, so
  a Redis that restarts empty needs no restore, and timers can run without a request.
]]
--- include ../../../../deadlines/lua/timer-set.lua
--- include codecs.lua
--- include keys.lua

local Queue = {
  timeoutTimers = createTimerSet(Keys.TIMEOUT_TIMERS),
  positionTimers = createTimerSet(Keys.POSITION_TIMERS),
  reportTimers = createTimerSet(Keys.REPORT_TIMERS),
  transferTimers = createTimerSet(Keys.TRANSFER_TIMERS),
  -- The work done by this script call, in units of one event. It bounds every loop.
  budgetUsed = 0,
  -- A clock that pauses during outages.
  uptimeClockMs = nowMs - Uptime.downMs,
}

-- The first member of a sorted set, and its score.
function Queue.getFirstMember(key)
  local first = call('ZRANGE', key, 0, 0, 'WITHSCORES')
  return first[1], tonumber(first[2])
end

function Queue.createHandle(id)
  return {
    id = id,
    keys = Keys.getQueueKeys(id),
    confirmationTimers = createTimerSet(Keys.getConfirmationTimersName(id)),
  }
end

-- By id, the queues whose state is written when the script ends, once for a whole batch.
local savedQueues = {}

deferWrite(function()
  for _, queue in pairs(savedQueues) do call('SET', queue.keys.state, Codecs.queueState.encode(queue.state)) end
end)

local function readQueue(id, settings)
  local saved = savedQueues[id]
  if saved then
    return { id = id, keys = saved.keys, confirmationTimers = saved.confirmationTimers, state = saved.state }
  end
  local queue = Queue.createHandle(id)
  local stored = call('GET', queue.keys.state)
  if stored == 'deleted' or not (stored or settings) then return nil end
  queue.isNew = not stored
  queue.state = stored and Codecs.queueState.decode(stored) or {
    settings = settings, front = 0, back = 0, day = 0, number = 0, finishedMs = 0, intervalsMs = {},
  }
  return queue
end

-- The queue, or nil if it was deleted, or is unknown and no settings are given.
function Queue.load(id, settings)
  local queue = readQueue(id, settings)
  if not queue then return nil end
  local storedSettings = queue.state.settings
  if settings and settings.revisedMs > storedSettings.revisedMs then
    -- A changed heartbeat timeout counts from the change, not from earlier heartbeats.
    if settings.heartbeatS ~= storedSettings.heartbeatS then queue.state.heartbeatSetMs = nowMs end
    queue.state.settings, queue.state.nextTimeoutMs = settings, nil
  end
  queue.settings = queue.state.settings
  return queue
end

function Queue.save(queue)
  if queue.isNew then
    call('SADD', Keys.getWorkspaceIndexKey(queue.settings.workspace), queue.id)
  end
  savedQueues[queue.id] = queue
end

-- Read once per request; entry-queue.lua keeps `queue.length` current.
function Queue.getLength(queue)
  queue.length = queue.length or call('ZCARD', queue.keys.queued)
  return queue.length
end

function Queue.isFull(queue)
  return Queue.getLength(queue) >= queue.settings.maxEntries
end
