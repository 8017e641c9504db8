--[[
  Counts the tickets and sessions that some workspaces have in a fleet.

  Input:  fleet, workspaces
  Result: tickets, sessions
  Events: none
  Keys:   reads the fleet keys
]]
--- include ../includes/workspace-usage.lua

local fleet, total = Fleets.get(input.fleet), { tickets = 0, sessions = 0 }
for _, workspace in ipairs(fleet and input.workspaces or {}) do
  local usage = WorkspaceUsage.get(fleet, workspace)
  total.tickets, total.sessions = total.tickets + usage.tickets, total.sessions + usage.sessions
end
return total
