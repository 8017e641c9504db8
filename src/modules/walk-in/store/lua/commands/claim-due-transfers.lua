--[[
  Lists transfers that are still pending when their timer fires, and postpones each timer.

  Input:  none
  Result: { transfers (each { workspaceId, queueId, entryId } of the source), nextDueMs }
  Events: none
]]
--- include ../includes/entries.lua

local BATCH_SIZE = 50
local RETRY_DELAY_MS = 2000

local transfers = {}
local nextDueMs = Queue.transferTimers.processDue(BATCH_SIZE, function(timerId)
  local queueId, entryId = string.match(timerId, '(%S+) (%S+)')
  local queue = Queue.load(queueId)
  local entry = queue and Entries.load(queue, entryId)
  if not (entry and entry.transfer and entry.transfer.isPending) then return end
  Queue.transferTimers.scheduleAt(timerId, nowMs + RETRY_DELAY_MS)
  transfers[#transfers + 1] =
    { workspaceId = queue.settings.workspace, queueId = queueId, entryId = entryId }
end)
return { transfers = transfers, nextDueMs = nextDueMs }
