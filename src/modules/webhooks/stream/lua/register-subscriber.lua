--[[
  Adds a stream subscriber to its workspace's registry, or renews its registration.

  Input:  workspace, subscriberId, ttlMs, maxCount
  Result: 'added', 'renewed' or 'full'
]]
--- include subscriber-key.lua

local key = getSubscribersKey(input.workspace)
call('ZREMRANGEBYSCORE', key, '-inf', nowMs)
local isNew = not call('ZSCORE', key, input.subscriberId)
if isNew and call('ZCARD', key) >= input.maxCount then return 'full' end
call('ZADD', key, nowMs + input.ttlMs, input.subscriberId)
call('PEXPIRE', key, input.ttlMs)
return isNew and 'added' or 'renewed'
