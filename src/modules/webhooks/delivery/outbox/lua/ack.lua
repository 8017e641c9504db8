--[[
  Deletes the outbox entries whose deliveries are all acknowledged. For an entry that still has
  pending deliveries, stores the acknowledged ids, so that the next lease holder skips them.

  Input: finishedEntryIds, ackedDeliveryIds (entry id -> delivery ids)
]]
local outboxKey = shard .. 'outbox'
local ackedKeyPrefix = outboxKey .. ':settled:'

for _, entryId in ipairs(input.finishedEntryIds) do
  call('XDEL', outboxKey, entryId)
  call('UNLINK', ackedKeyPrefix .. entryId)
end

for entryId, deliveryIds in pairs(input.ackedDeliveryIds) do
  if call('XRANGE', outboxKey, entryId, entryId)[1] then
    call('SADD', ackedKeyPrefix .. entryId, unpack(deliveryIds))
  end
end
return true
