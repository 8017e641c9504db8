--[[
  Drops every ticket of a workspace or of the whole fleet. The tickets immediately become unable
  to poll or get a seat; fleet tasks then remove them.

  Input:  fleet, revision, workspace (optional), nonce (identifies a retry of the same call)
  Result: dropped, hasPendingTasks; or outcome stale_revision
  Events: none; the tasks emit queue.dropped
  Keys:   fleet keys; timers
]]
--- include ../includes/ticket-scan.lua

local fleet = Fleets.get(input.fleet, input.revision)
if not fleet then return { outcome = 'stale_revision' } end

local lastDrain = fleet.state.lastDrain
if lastDrain and lastDrain.nonce == input.nonce then
  return { dropped = lastDrain.dropped, hasPendingTasks = true }
end

local droppedCount = input.workspace and WorkspaceUsage.get(fleet, input.workspace).tickets
  or QueueIndex.countWaiting(fleet) + fleet.state.reserved
Fleets.markDirty(fleet).lastDrain = { nonce = input.nonce, dropped = droppedCount }
if droppedCount > 0 then TicketScan.startDrain(fleet, input.workspace or '*') end
return { dropped = droppedCount, hasPendingTasks = droppedCount > 0 }
