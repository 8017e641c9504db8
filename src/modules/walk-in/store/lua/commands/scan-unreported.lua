--[[
  Acknowledges the entries that were written to SQL, and reads the next batch of changed entries. An
  entry that has changed again since it was read stays unreported.

  Input:  queueId, cursor? (of HSCAN; omitted: read nothing), written (each { id, revision })
  Result: { cursor ('0' after the last batch), entries }
  Events: none
]]
--- include ../includes/entries.lua

local BATCH_SIZE = 200

local key = Keys.getQueueKeys(input.queueId).unreported
for _, written in ipairs(input.written) do
  local stored = call('HGET', key, written.id)
  if stored and Codecs.entry.decode(stored).revision == written.revision then
    call('HDEL', key, written.id)
  end
end
if call('EXISTS', key) == 0 then Queue.reportTimers.cancel(input.queueId) end

local cursor, fields, entries = '0', {}, {}
if input.cursor then
  cursor, fields = unpack(call('HSCAN', key, input.cursor, 'COUNT', BATCH_SIZE))
end
for index = 2, #fields, 2 do entries[index / 2] = Codecs.entry.decode(fields[index]) end
return { cursor = cursor, entries = entries }
