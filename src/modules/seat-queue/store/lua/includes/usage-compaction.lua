--[[
  Bounds a meter's buckets while SQL is down, by merging old ones into one for each hour, and then
  for each day. Totals are unchanged. Minutes up to `floorMs` may already be in SQL, and are left
  alone. A meter's `compactedUntil` has, for each level, the first minute that is not merged yet.
]]
--- include usage-meter.lua

local UsageCompaction = {}

do
  local MINUTE_MS, MAX_MERGES_PER_LEVEL = UsageMeter.MINUTE_MS, 24
  local LEVELS = { { minuteCount = 60, ageMinutes = 6 * 60 }, { minuteCount = 1440, ageMinutes = 7 * 1440 } }
  local SUMMED_FIELDS = { 'joined', 'cancelled', 'dropped', 'seatDelta', 'seatMsDelta', 'waitingDelta' }

  local function getEndMinute(bucket) return bucket.minute + (bucket.minuteCount or 1) end
  UsageCompaction.getEndMinute = getEndMinute

  local function addBucket(total, bucket)
    for _, name in ipairs(SUMMED_FIELDS) do total[name] = (total[name] or 0) + (bucket[name] or 0) end
    local laterMs = (getEndMinute(total) - getEndMinute(bucket)) * MINUTE_MS
    total.seatMsDelta = total.seatMsDelta + (bucket.seatDelta or 0) * laterMs
    total.peakSeats = math.max(total.peakSeats or 0, bucket.peakSeats or 0)
    total.peakWaiting = math.max(total.peakWaiting or 0, bucket.peakWaiting or 0)
    for bin, count in pairs(bucket.waits or {}) do
      total.waits = total.waits or {}
      total.waits[bin] = (total.waits[bin] or 0) + count
    end
  end

  local function mergeBuckets(key, minute, minuteCount)
    local total, lastMinute = { minute = minute, minuteCount = minuteCount }, minute + minuteCount - 1
    for _, encoded in ipairs(call('ZRANGE', key, minute, lastMinute, 'BYSCORE')) do
      addBucket(total, cmsgpack.unpack(encoded))
    end
    call('ZREMRANGEBYSCORE', key, minute, lastMinute)
    call('ZADD', key, minute, cmsgpack.pack(total))
  end

  function UsageCompaction.compactBuckets(key, meter, settledMinute)
    for index, level in ipairs(LEVELS) do
      local size, compactedUntil = level.minuteCount, meter.compactedUntil or { 0, 0 }
      local firstUnreadMinute = (math.floor(meter.floorMs / MINUTE_MS / size) + 1) * size
      local endMinute = math.floor((settledMinute - level.ageMinutes) / size) * size
      for _ = 1, MAX_MERGES_PER_LEVEL do
        local fromMinute = math.max(firstUnreadMinute, compactedUntil[index])
        local minute = fromMinute < endMinute
          and call('ZRANGE', key, fromMinute, endMinute - 1, 'BYSCORE', 'LIMIT', 0, 1, 'WITHSCORES')[2]
        if not minute then break end
        minute = math.floor(minute / size) * size
        mergeBuckets(key, minute, size)
        compactedUntil[index], meter.compactedUntil = minute + size, compactedUntil
      end
    end
  end
end
