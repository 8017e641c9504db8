--[[
  Reads the seat and ticket counts of workspaces.

  Input:  fleet, revision, workspaces (ids)
  Result: stats: a `WorkspaceStats` (see seat-scripts.ts) for each; or outcome stale_revision
  Events: none
  Keys:   reads the fleet keys
]]
--- include ../includes/workspace-usage.lua

local fleet = Fleets.get(input.fleet, input.revision)
if not fleet then return { outcome = 'stale_revision' } end

local stats = {}
for index, workspace in ipairs(input.workspaces) do
  local usage = WorkspaceUsage.get(fleet, workspace)
  stats[index] = {
    seated = usage.sessions,
    reserved = usage.reserved,
    waiting = usage.waiting,
    oldest_wait_s = math.floor(math.max(0, nowMs - (usage.oldestJoinedMs or nowMs)) / 1000),
  }
end
return { stats = stats }
