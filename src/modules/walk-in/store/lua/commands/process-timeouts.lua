--[[
  Processes a batch of the shard's due timeouts.

  Input:  none
  Result: the next due time; 0 if more timeouts are already due; false if there is none
  Events: expired, position_changed, confirmation_required
]]
--- include ../includes/transition.lua

local BUDGET = 600

return Queue.timeoutTimers.processDue(BUDGET, function(queueId)
  local queue, budgetUsedBefore = Queue.load(queueId), Queue.budgetUsed
  if not queue then return end
  Timeouts.processDue(queue, BUDGET - Queue.budgetUsed)
  Transition.commit(queue)
  Queue.budgetUsed = Queue.budgetUsed + 20
  return Queue.budgetUsed - budgetUsedBefore
end)
