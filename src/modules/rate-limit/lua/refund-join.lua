--[[
  Removes a join that was counted but created no ticket, session or entry.

  Input: clientKey, joinId
]]
return call('ZREM', shard .. 'joins:' .. input.clientKey, input.joinId)
