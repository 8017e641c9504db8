--[[
  Acquires or renews the lease on this shard's outbox. A calling node counts as alive for
  leaseTtlMs, and the shards are assigned round-robin among the live nodes.

  Input:  nodeId, shardIndex, leaseTtlMs
  Result: 'acquired' (it was free), 'renewed', 'reassigned' (renewed, but the shard is assigned to
          another node, so the caller must release it) or 'denied'
]]
local nodesKey, leaseKey = shard .. 'relay:nodes', shard .. 'relay:lease'

-- Not `nowMs`, which a test may pin: a dead node must still expire.
local wallClockMs = call('TIME')[1] * 1000
writeVolatile(call, 'ZREMRANGEBYSCORE', nodesKey, '-inf', wallClockMs - input.leaseTtlMs)
writeVolatile(call, 'ZADD', nodesKey, wallClockMs, input.nodeId)
writeVolatile(call, 'PEXPIRE', nodesKey, input.leaseTtlMs)

local nodes = call('ZRANGE', nodesKey, 0, -1)
table.sort(nodes)
local isAssigned = nodes[input.shardIndex % #nodes + 1] == input.nodeId

local holder = call('GET', leaseKey)
if holder ~= input.nodeId and (holder or not isAssigned) then return 'denied' end
writeVolatile(call, 'SET', leaseKey, input.nodeId, 'PX', input.leaseTtlMs)
if not holder then return 'acquired' end
return isAssigned and 'renewed' or 'reassigned'
