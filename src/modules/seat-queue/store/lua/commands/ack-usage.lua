--[[
  Deletes the minutes that SQL has stored in full, and each meter that has nothing left to count.

  Input:  acks: the id, toMinute and hasMore of each `MeterReading` (see usage-scripts.ts)
  Result: true
  Events: none
  Keys:   usage keys
]]
--- include ../includes/usage-meter.lua

local store, scheduleKey = UsageMeter.store, shard .. Keys.USAGE_SCHEDULE

for _, ack in ipairs(input.acks) do
  local meter, bucketsKey = HashStore.get(store, ack.id), shard .. Keys.USAGE_BUCKETS .. ack.id
  -- `floorMs` is lower only if a failover has reverted the reading.
  if meter and meter.cursor.minute < ack.toMinute and meter.floorMs >= ack.toMinute * UsageMeter.MINUTE_MS then
    UsageMeter.archiveBuckets(ack.id, meter)
    for _, encoded in ipairs(call('ZRANGE', bucketsKey, '-inf', ack.toMinute - 1, 'BYSCORE')) do
      local bucket = cmsgpack.unpack(encoded)
      meter.cursor.seats = meter.cursor.seats + (bucket.seatDelta or 0)
      meter.cursor.waiting = meter.cursor.waiting + (bucket.waitingDelta or 0)
    end
    meter.cursor.minute = ack.toMinute
    call('ZREMRANGEBYSCORE', bucketsKey, '-inf', ack.toMinute - 1)
    local isEmpty = meter.seats + meter.waiting == 0 and not next(meter.buckets) and call('EXISTS', bucketsKey) == 0
    HashStore.put(store, ack.id, not isEmpty and meter)
    if isEmpty then
      call('ZREM', scheduleKey, ack.id)
    elseif ack.hasMore then
      call('ZADD', scheduleKey, nowMs, ack.id)
    end
  end
end
return true
