--[[
  Bounds the work of one script call, in units of about one Redis command. A loop checks the budget
  between steps, and leaves the rest to a timer or a fleet task.
]]
local WorkBudget = { remaining = 2500 }

function WorkBudget.spend(cost)
  WorkBudget.remaining = WorkBudget.remaining - cost
end

function WorkBudget.isExhausted()
  return WorkBudget.remaining <= 0
end
