--[[
  Deletes one queue, or a batch of a workspace's queues on this shard, with their entries.

  Input:  workspace, queueId? (omitted: up to QUEUES_PER_STEP of its queues)
  Result: the deleted queue ids
  Events: none
]]
--- include ../includes/storage.lua

local QUEUES_PER_STEP = 50
-- Longer than a node caches the settings, from which a request would recreate the queue.
local TOMBSTONE_S = 3600

local indexKey = Keys.getWorkspaceIndexKey(input.workspace)
local ids = input.queueId and { input.queueId } or call('SRANDMEMBER', indexKey, QUEUES_PER_STEP)
for _, id in ipairs(ids) do
  local queue = Queue.load(id) or Queue.createHandle(id)
  if queue.state then Storage.addBytes(queue, -(queue.state.byteCount or 0)) end
  for _, key in pairs(queue.keys.finished) do call('UNLINK', key) end
  for name, key in pairs(queue.keys) do
    if name ~= 'finished' then call('UNLINK', key) end
  end
  queue.confirmationTimers.cancelAll()
  Queue.timeoutTimers.cancel(id)
  Queue.positionTimers.cancel(id)
  Queue.reportTimers.cancel(id)
  call('SET', queue.keys.state, 'deleted', 'EX', TOMBSTONE_S)
  call('SREM', indexKey, id)
end
return ids
