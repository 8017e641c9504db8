--[[
  Counts usage per minute, for each workspace of a fleet and for the whole fleet. A meter's id is
  '<fleet id> <owner id>', where the owner is the workspace or the fleet. Its record has:

    seats, waiting  the current counts
    cursor          the first `minute` that SQL lacks in full, and `seats` and `waiting` at its start
    floorMs         no change is recorded before it: earlier minutes are being copied to SQL
    buckets         minute -> `UsageBucket` (see usage-scripts.ts). Only the current minute's stays
                    here; the others move to USAGE_BUCKETS.

  A bucket records changes of the counts, from which the reader derives seat time. So a live session
  costs no work or memory as minutes pass, and an end can be dated back to the session's expiry.
]]
--- include queue-index.lua

local UsageMeter = { MINUTE_MS = 60000 }

do
  local MINUTE_MS = UsageMeter.MINUTE_MS
  local store = HashStore.createStore(shard .. Keys.USAGE_METERS, {
    decode = function(encoded) return cmsgpack.unpack(encoded) end,
    encode = function(meter) return cmsgpack.pack(meter) end,
  })
  -- usage record -> its meter and its fleet's, for those that this script has changed
  local metersByUsage = {}
  UsageMeter.store = store

  local function getMeter(id)
    local meter = HashStore.get(store, id)
    if not meter then
      local cursor = { minute = math.floor(nowMs / MINUTE_MS), seats = 0, waiting = 0 }
      meter = { seats = 0, waiting = 0, cursor = cursor, floorMs = nowMs, buckets = {}, serial = 0 }
      call('ZADD', shard .. Keys.USAGE_SCHEDULE, nowMs, id)
    end
    HashStore.put(store, id, meter)
    return meter
  end

  local function getMeters(usage)
    if not metersByUsage[usage] then
      local prefix = usage.fleet.id .. ' '
      metersByUsage[usage] = { getMeter(prefix .. usage.id), getMeter(prefix .. usage.fleet.id) }
    end
    return metersByUsage[usage]
  end

  -- Returns the bucket of `atMs`, and the time from `atMs` to the end of its minute.
  local function getBucket(meter, atMs)
    atMs = math.max(atMs, meter.floorMs)
    local minute = math.floor(atMs / MINUTE_MS)
    meter.buckets[minute] = meter.buckets[minute] or { minute = minute }
    return meter.buckets[minute], (minute + 1) * MINUTE_MS - atMs
  end

  local function addTo(counters, name, delta) counters[name] = (counters[name] or 0) + delta end

  local function changeSeats(meter, delta, atMs)
    local bucket, remainingMs = getBucket(meter, atMs)
    meter.seats = meter.seats + delta
    addTo(bucket, 'seatDelta', delta)
    addTo(bucket, 'seatMsDelta', delta * remainingMs)
  end

  -- `counter` is 'joined', 'cancelled' or 'dropped'.
  function UsageMeter.incrementCounter(usage, counter)
    -- The buckets are looked up once, because a script may count hundreds of tickets.
    local meters = metersByUsage[usage] or getMeters(usage)
    meters.currentBuckets = meters.currentBuckets or { (getBucket(meters[1], nowMs)), (getBucket(meters[2], nowMs)) }
    addTo(meters.currentBuckets[1], counter, 1)
    addTo(meters.currentBuckets[2], counter, 1)
  end

  function UsageMeter.recordSessionStart(usage, waitS)
    -- Two significant digits bound the histogram's size, and its error to 5%.
    local step = 10 ^ math.max(0, #tostring(waitS) - 2)
    local bin = tostring(math.floor(waitS / step + 0.5) * step)
    for _, meter in ipairs(getMeters(usage)) do
      local bucket = getBucket(meter, nowMs)
      bucket.waits = bucket.waits or {}
      addTo(bucket.waits, bin, 1)
      changeSeats(meter, 1, nowMs)
    end
  end

  function UsageMeter.recordSessionEnd(usage, endedMs)
    for _, meter in ipairs(getMeters(usage)) do changeSeats(meter, -1, endedMs) end
  end

  -- Moves the buckets of past minutes to USAGE_BUCKETS. `serial` keeps equal ones distinct.
  function UsageMeter.archiveBuckets(id, meter)
    for minute, bucket in pairs(meter.buckets) do
      if (minute + 1) * MINUTE_MS <= nowMs then
        meter.serial, meter.buckets[minute] = meter.serial + 1, nil
        bucket.serial = meter.serial
        call('ZADD', shard .. Keys.USAGE_BUCKETS .. id, minute, cmsgpack.pack(bucket))
      end
    end
  end

  local function recordCounts(meter, seats, waiting)
    local bucket = getBucket(meter, nowMs)
    -- They differ for sessions that started before the meter existed, which count from now.
    if seats ~= meter.seats then changeSeats(meter, seats - meter.seats, nowMs) end
    addTo(bucket, 'waitingDelta', waiting - meter.waiting)
    meter.waiting = waiting
    bucket.peakSeats = math.max(bucket.peakSeats or 0, seats)
    bucket.peakWaiting = math.max(bucket.peakWaiting or 0, waiting)
  end

  deferWrite(function()
    for usage in pairs(WorkspaceUsage.saved) do
      if metersByUsage[usage] or usage.tickets + usage.sessions > 0 then
        local meters = getMeters(usage)
        recordCounts(meters[1], usage.sessions, usage.waiting)
        recordCounts(meters[2], usage.fleet.state.seated, QueueIndex.countWaiting(usage.fleet))
      end
    end
    for id, meter in pairs(store.cache) do
      if meter then UsageMeter.archiveBuckets(id, meter) end
    end
  end)
end
