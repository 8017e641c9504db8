--[[
  Deletes the rows that SQL has stored from workspaces' visit streams, and each empty stream.

  Input:  acks: each with workspace and ids (of stream entries; may be empty)
  Result: true
  Events: none
  Keys:   visit keys
]]
--- include ../includes/keys.lua

local scheduleKey = shard .. Keys.VISIT_SCHEDULE

for _, ack in ipairs(input.acks) do
  local key = shard .. Keys.VISITS .. ack.workspace
  local lastMs = string.match(ack.ids[#ack.ids] or '0', '%d+')
  if ack.ids[1] then call('XDEL', key, unpack(ack.ids)) end
  -- A stream that is recreated within the same millisecond would repeat an id.
  if call('XLEN', key) == 0 and redisMs > tonumber(lastMs) then
    call('DEL', key)
    call('ZREM', scheduleKey, ack.workspace)
  else
    call('ZADD', scheduleKey, redisMs, ack.workspace)
  end
end
return true
