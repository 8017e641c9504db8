--[[
  Reads the meters that are due, and schedules their next reading. Their data stays until
  ack-usage.lua, so a caller that dies loses nothing.

  Input:  none
  Result: readings: a `MeterReading` (see usage-scripts.ts) for each meter; hasMore: whether a limit
          was reached
  Events: none
  Keys:   usage keys; reads timers
]]
--- include ../includes/timers.lua
--- include ../includes/usage-compaction.lua
--- include ../includes/usage-meter.lua

local READ_INTERVAL_MS, MAX_METERS, MAX_MINUTES = 20000, 50, 100
local MINUTE_MS, scheduleKey = UsageMeter.MINUTE_MS, shard .. Keys.USAGE_SCHEDULE

-- A session whose timer is overdue may yet be ended at an earlier time, but not before this one.
local settledMs = math.min(nowMs, Timers.getSet('session-timeout').getNextDueMs() or nowMs)
local readings, remainingMinutes = {}, MAX_MINUTES

local function readMeter(id, meter)
  UsageMeter.archiveBuckets(id, meter)
  local bucketsKey, cursor = shard .. Keys.USAGE_BUCKETS .. id, meter.cursor
  local settledMinute = math.max(cursor.minute, math.floor(settledMs / MINUTE_MS))
  local fromMinute = cursor.minute
  if cursor.seats + cursor.waiting == 0 then
    fromMinute = math.min(settledMinute, tonumber(call('ZRANGE', bucketsKey, 0, 0, 'WITHSCORES')[2]) or math.huge)
  end
  local toMinute = math.min(settledMinute, fromMinute + remainingMinutes)
  remainingMinutes = remainingMinutes - (toMinute - fromMinute)

  local function readBuckets()
    local buckets = call('ZRANGE', bucketsKey, fromMinute, toMinute - 1, 'BYSCORE')
    for index, encoded in ipairs(buckets) do buckets[index] = cmsgpack.unpack(encoded) end
    return buckets
  end

  -- A reading must not end inside a merged bucket.
  local buckets, plannedMinute = readBuckets(), toMinute
  for _, bucket in ipairs(buckets) do toMinute = math.max(toMinute, UsageCompaction.getEndMinute(bucket)) end
  if toMinute > plannedMinute then buckets = readBuckets() end

  meter.floorMs = math.max(meter.floorMs, toMinute * MINUTE_MS)
  UsageCompaction.compactBuckets(bucketsKey, meter, settledMinute)
  HashStore.put(UsageMeter.store, id, meter)

  local isCurrent = toMinute == math.floor(nowMs / MINUTE_MS)
  if isCurrent then buckets[#buckets + 1] = meter.buckets[toMinute] end
  return {
    id = id, cursor = cursor, fromMinute = fromMinute, toMinute = toMinute, buckets = buckets,
    unsettledMs = isCurrent and (toMinute + 1) * MINUTE_MS - settledMs or nil,
    hasMore = toMinute < settledMinute,
  }
end

for _, id in ipairs(call('ZRANGE', scheduleKey, '-inf', nowMs, 'BYSCORE', 'LIMIT', 0, MAX_METERS)) do
  readings[#readings + 1] = readMeter(id, HashStore.get(UsageMeter.store, id))
  call('ZADD', scheduleKey, nowMs + READ_INTERVAL_MS, id)
  if remainingMinutes == 0 then break end
end
return { readings = readings, hasMore = #readings == MAX_METERS or remainingMinutes == 0 }
