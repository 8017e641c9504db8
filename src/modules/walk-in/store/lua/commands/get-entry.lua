--[[
  Reads an entry.

  Input:  queueId, settings, entryId
  Result: the entry with its position and metadata, or false
  Events: none
]]
--- include ../includes/entries.lua

local queue = Queue.load(input.queueId, input.settings)
return queue and Entries.loadWithMetadata(queue, input.entryId) or false
