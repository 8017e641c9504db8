--[[
  A timing wheel for idle timeouts. Each ticket is listed in the time bucket of its earliest
  possible idle deadline. A poll does not move it: when the bucket is due, tickets that were polled
  in the meantime are rescheduled. A list entry uses a fifth of a sorted-set member's memory.
]]
--- include call-in-chunks.lua
--- include expiry-rules.lua
--- include timers.lua

local IdleChecks = {}

do
  local BUCKET_MS = 100
  -- A sleeping ticket is checked up to this much early, so that many share one append to a bucket.
  local SLEEPING_INTERVAL_MS = 2000
  -- fleet -> bucket -> ticket keys, appended to the buckets when the script ends.
  local pendingBucketEntries = {}

  function IdleChecks.getBucketKey(fleetId, bucket)
    return Fleets.getKeyPrefix(fleetId) .. Keys.IDLE_BUCKET .. bucket
  end

  local function scheduleBucketTimer(fleet, bucket)
    Timers.scheduleAt(Timers.getRef('idle-window', fleet, bucket), bucket * BUCKET_MS)
  end

  -- Schedules a check by the ticket's idle deadline, unless an earlier one is scheduled.
  function IdleChecks.scheduleCheck(ticket)
    local checkMs = ExpiryRules.getIdleDeadlineMs(ticket)
    if ticket.sleepMs and checkMs - nowMs > SLEEPING_INTERVAL_MS then
      checkMs = checkMs - checkMs % SLEEPING_INTERVAL_MS
    end
    local bucket = math.ceil(checkMs / BUCKET_MS)
    if ticket.idleBucket and ticket.idleBucket <= bucket then return end
    local fleet = ticket.fleet
    ticket.idleBucket = bucket
    Tickets.save(ticket)
    pendingBucketEntries[fleet] = pendingBucketEntries[fleet] or {}
    local buckets = pendingBucketEntries[fleet]
    if not buckets[bucket] then
      buckets[bucket] = {}
      scheduleBucketTimer(fleet, bucket)
    end
    local keys = buckets[bucket]
    keys[#keys + 1] = ticket.key
  end

  -- Pops up to `limit` entries. Returns the tickets that were still scheduled in `bucket`, which
  -- the caller must drop or reschedule, and the number of entries popped.
  function IdleChecks.popBucket(fleet, bucket, limit)
    local keys, tickets = call('LPOP', IdleChecks.getBucketKey(fleet.id, bucket), limit) or {}, {}
    if #keys == limit then scheduleBucketTimer(fleet, bucket) end
    for _, ticket in ipairs(Tickets.getMany(fleet, keys)) do
      if ticket.idleBucket == bucket then tickets[#tickets + 1], ticket.idleBucket = ticket, nil end
    end
    return tickets, #keys
  end

  deferWrite(function()
    for fleet, buckets in pairs(pendingBucketEntries) do
      for bucket, keys in pairs(buckets) do
        callInChunks('RPUSH', IdleChecks.getBucketKey(fleet.id, bucket), keys)
      end
    end
  end)
end
