--[[
  Counts one join in the client's sliding window, unless the window already holds `perMinute`.

  Input:  clientKey, joinId, perMinute
  Result: 0 if the join was counted, otherwise the milliseconds until one can be
]]
local WINDOW_MS = 60000
local MAX_TRIM_COUNT = 100

local joinsKey = shard .. 'joins:' .. input.clientKey
if call('ZSCORE', joinsKey, input.joinId) then return 0 end

local expiredCount = call('ZCOUNT', joinsKey, '-inf', nowMs - WINDOW_MS)
if call('ZCARD', joinsKey) - expiredCount >= input.perMinute then
  local blockingJoinMs = call('ZRANGE', joinsKey, -input.perMinute, -input.perMinute, 'WITHSCORES')[2]
  return blockingJoinMs + WINDOW_MS - nowMs
end

if expiredCount > 0 then
  writeVolatile(call, 'ZREMRANGEBYRANK', joinsKey, 0, math.min(expiredCount, MAX_TRIM_COUNT) - 1)
end
writeVolatile(call, 'ZADD', joinsKey, nowMs, input.joinId)
writeVolatile(call, 'PEXPIRE', joinsKey, WINDOW_MS)
return 0
