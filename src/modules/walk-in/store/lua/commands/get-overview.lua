--[[
  Reads a queue's length, estimated wait, and its latest dequeued, next and counters' current
  entries, without metadata.

  Input:  queueId, settings, count (the maximum length of `dequeued` and of `next`)
  Result: length, waitS (for an entry that joined now), dequeued, next, serving
  Events: none
]]
--- include ../includes/counters.lua

local MAX_COUNTER_COUNT = 100

local queue = Queue.load(input.queueId, input.settings)
if not queue then return { length = 0, waitS = 0, dequeued = {}, next = {}, serving = {} } end

local function loadFirstEntries(key, ...)
  local entries = {}
  if input.count == 0 then return entries end
  for index, id in ipairs(call('ZRANGE', key, 0, input.count - 1, ...)) do
    entries[index] = Entries.load(queue, id)
  end
  return entries
end

local length = Queue.getLength(queue)
return {
  length = length,
  waitS = ServiceRate.estimateWaitS(ServiceRate.getPace(queue), length + 1),
  dequeued = loadFirstEntries(queue.keys.finished.dequeued, 'REV'),
  next = loadFirstEntries(queue.keys.queued),
  serving = input.count > 0 and Counters.listEntries(queue, MAX_COUNTER_COUNT) or {},
}
