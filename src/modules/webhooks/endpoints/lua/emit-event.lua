--[[
  Appends an event to the outbox, unless one with this id was appended in the last hour.

  Input: id, event
]]
--- include ../../delivery/outbox/lua/outbox.lua

if call('SET', shard .. 'emitted-events:' .. input.id, '', 'NX', 'EX', 3600) then
  Outbox.add(input.event)
end
return true
