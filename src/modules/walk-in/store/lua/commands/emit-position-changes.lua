--[[
  Emits a batch of the position changes that exceeded a request's budget, round-robin over queues.

  Input:  none
  Result: 0 while changes remain, or false
  Events: position_changed
]]
--- include ../includes/position-log.lua

local BUDGET = 300

return Queue.positionTimers.processDue(BUDGET, function(queueId)
  local queue, budgetUsedBefore = Queue.load(queueId), Queue.budgetUsed
  if not queue then return end
  PositionLog.emitPending(queue, BUDGET - Queue.budgetUsed)
  Queue.budgetUsed = Queue.budgetUsed + 10
  return Queue.budgetUsed - budgetUsedBefore
end)
