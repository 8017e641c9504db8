--[[
  Records that this shard is up, which ends any outage, and reads its earliest timers.

  Input:  timerSets (names)
  Result: nowMs; dueTimesMs, the earliest due time of each set in order, or false if it is empty
]]
--- include ../../../infrastructure/redis/lua/data-format.lua
--- include timer-set.lua

-- Until the shard is migrated it counts as down, and only an older node records uptime.
if not DataFormat.ensureCurrent() then return { nowMs = nowMs, dueTimesMs = {} } end

-- After a restart of Redis, the outage is measured from the last checkpoint. Each costs an fsync.
local CHECKPOINT_INTERVAL_MS = { withTimers = 2000, withoutTimers = 60000 }

local tickedMs = math.max(nowMs, Uptime.tickedMs)
if Uptime.isDown then Uptime.resumedMs = nowMs end
writeVolatile(call, 'HSET', Uptime.key, 'tickedMs', tickedMs)

local dueTimesMs, intervalMs = {}, CHECKPOINT_INTERVAL_MS.withoutTimers
for index, name in ipairs(input.timerSets) do
  dueTimesMs[index] = createTimerSet(name).getNextDueMs()
  if dueTimesMs[index] then intervalMs = CHECKPOINT_INTERVAL_MS.withTimers end
end

-- Checkpoints fall on multiples of the interval, so that all shards share one fsync.
if Uptime.isDown or Uptime.checkpointMs < tickedMs - tickedMs % intervalMs then
  call('HSET', Uptime.key,
    'checkpointMs', tickedMs,
    'resumedMs', Uptime.resumedMs,
    Uptime.LAST_DEGRADED_FIELD, Uptime.lastDegradedMs,
    'downMs', Uptime.downMs)
end
return { nowMs = nowMs, dueTimesMs = dueTimesMs }
