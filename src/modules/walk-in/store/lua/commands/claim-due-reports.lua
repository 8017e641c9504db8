--[[
  Lists queues whose changed entries are due to be written to SQL, and postpones each timer, so that
  a write that fails is retried. The timer of a queue without changed entries is dropped.

  Input:  none
  Result: { queues (each { workspaceId, id }), nextDueMs }
  Events: none
]]
--- include ../includes/entries.lua

local BATCH_SIZE = 20

local queues = {}
local nextDueMs = Queue.reportTimers.processDue(BATCH_SIZE, function(queueId)
  local queue = Queue.load(queueId)
  if not queue or call('EXISTS', queue.keys.unreported) == 0 then return end
  Queue.reportTimers.scheduleAt(queueId, nowMs + Entries.REPORT_DELAY_MS)
  queues[#queues + 1] = { workspaceId = queue.settings.workspace, id = queueId }
end)
return { queues = queues, nextDueMs = nextDueMs }
