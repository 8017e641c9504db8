--[[
  Releases the lease on this shard's outbox, if the node holds it.

  Input: nodeId, isShuttingDown (true also removes the node from the shard assignment)
]]
local leaseKey = shard .. 'relay:lease'

if call('GET', leaseKey) == input.nodeId then call('DEL', leaseKey) end
if input.isShuttingDown then call('ZREM', shard .. 'relay:nodes', input.nodeId) end
return true
