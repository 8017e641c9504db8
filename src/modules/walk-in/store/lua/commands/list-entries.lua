--[[
  Reads a page of the queued entries in order, or of the entries in one final state, newest first.

  Input:  queueId, settings, list ('queued' or a final state), count, after? (a cursor)
  Result: entries, each with its `cursor` and without metadata, which can take 15 ms to encode
  Events: none
]]
--- include ../includes/entries.lua

local queue, entries = Queue.load(input.queueId, input.settings), {}
if not queue then return entries end

local key = queue.keys.finished[input.list] or queue.keys.queued
local after = input.after and '(' .. input.after
local rows = input.list == 'queued'
  and call('ZRANGE', key, after or '-inf', '+inf', 'BYSCORE', 'LIMIT', 0, input.count, 'WITHSCORES')
  or call('ZRANGE', key, after or '+inf', '-inf', 'BYSCORE', 'REV', 'LIMIT', 0, input.count,
    'WITHSCORES')
for index = 1, #rows, 2 do
  local entry = Entries.loadWithPosition(queue, rows[index])
  entry.cursor = rows[index + 1]
  entries[#entries + 1] = entry
end
return entries
