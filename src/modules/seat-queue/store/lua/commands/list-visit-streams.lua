--[[
  Lists the workspaces that have a visit stream on this shard.

  Input:  none
  Result: their ids
  Events: none
  Keys:   reads VISIT_SCHEDULE
]]
--- include ../includes/keys.lua

return call('ZRANGE', shard .. Keys.VISIT_SCHEDULE, 0, -1)
