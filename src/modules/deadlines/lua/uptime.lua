--[[
  Downtime does not count toward any timeout. The shard stores when the last outage ended, and every
  window is measured from no earlier than that, so no ticket or entry is rewritten.

  Polls, heartbeats and `tickedMs` are volatile writes, which revert when Redis restarts. The
  reverted `tickedMs` makes the restart an outage, so no window is measured from a reverted time.
]]
-- `excusedMs` is the stored name of `lastDegradedMs`.
local Uptime = { key = shard .. 'uptime', LAST_DEGRADED_FIELD = 'excusedMs' }

-- A longer interval between two uptime records is an outage.
local OUTAGE_MS = 3000

do
  local stored = call('HMGET', Uptime.key,
    'tickedMs', 'resumedMs', Uptime.LAST_DEGRADED_FIELD, 'downMs', 'checkpointMs', 'saturatedMs')
  -- When uptime was last recorded durably. It exceeds the stored `tickedMs` only after a restart.
  Uptime.checkpointMs = tonumber(stored[5]) or 0
  local hasRestarted = Uptime.checkpointMs > (tonumber(stored[1]) or 0)
  -- When uptime was last recorded.
  Uptime.tickedMs = hasRestarted and Uptime.checkpointMs or tonumber(stored[1]) or nowMs
  -- When the last outage ended. A deadline that was announced earlier is renewed.
  Uptime.resumedMs = tonumber(stored[2]) or 0
  -- When a node last failed to serve requests. Idle time is measured from no earlier than this.
  Uptime.lastDegradedMs = tonumber(stored[3]) or 0
  -- Like `lastDegradedMs`, but it renews no announced deadline.
  Uptime.lastSaturatedMs = tonumber(stored[6]) or 0
  -- Every script carries the flag, because an overloaded node may not record uptime for seconds.
  if graceFlag == 'saturated' then
    Uptime.lastSaturatedMs = nowMs
    writeVolatile(call, 'HSET', Uptime.key, 'saturatedMs', nowMs)
  elseif graceFlag == 'degraded' then
    Uptime.lastDegradedMs = nowMs
    writeVolatile(call, 'HSET', Uptime.key, Uptime.LAST_DEGRADED_FIELD, nowMs)
  end
  -- True after an outage, until uptime is recorded again.
  Uptime.isDown = hasRestarted or nowMs - Uptime.tickedMs > OUTAGE_MS
  if Uptime.isDown then Uptime.lastDegradedMs = nowMs end
  -- The total duration of all outages, for long windows, which pause instead of restarting.
  local outageMs = Uptime.isDown and math.max(0, nowMs - Uptime.tickedMs) or 0
  Uptime.downMs = (tonumber(stored[4]) or 0) + outageMs
end

-- When a client that was last active at `lastActiveMs` will have been idle for `windowS`.
function Uptime.getIdleDeadlineMs(lastActiveMs, windowS)
  local graceMs = Uptime.lastDegradedMs > Uptime.lastSaturatedMs and Uptime.lastDegradedMs or Uptime.lastSaturatedMs
  return (lastActiveMs > graceMs and lastActiveMs or graceMs) + windowS * 1000
end

-- The action for a deadline that was announced at `announcedMs`: 'renew', 'enforce' or nil.
function Uptime.evaluateDeadline(announcedMs, deadlineMs)
  if Uptime.isDown then return nil end
  if announcedMs < Uptime.resumedMs then return 'renew' end
  if nowMs < deadlineMs then return nil end
  -- The client's request may have failed on a degraded node, too near the deadline for a retry.
  local wasDegraded = Uptime.lastDegradedMs > math.max(announcedMs, deadlineMs - OUTAGE_MS)
  return wasDegraded and 'renew' or 'enforce'
end
