--- include ../../../../webhooks/delivery/outbox/lua/outbox.lua
--- include ../../../../webhooks/stream/lua/subscriber-key.lua
--- include entries.lua

local Events = {}

-- Whether the queue subscribes to `type`, and has a webhook URL or a stream subscriber.
function Events.hasSubscriber(queue, type)
  local settings = queue.settings
  if not settings.events[type] then return false end
  if settings.hasWebhook then return true end
  queue.streamKeyCount = queue.streamKeyCount or call('EXISTS', getSubscribersKey(settings.workspace))
  return queue.streamKeyCount == 1
end

-- Adds an event about an entry to the outbox, if it has a subscriber. The entry's
-- metadata is not copied: it is inserted when the event is sent.
function Events.emit(queue, type, entryId, data, atMs)
  if not Events.hasSubscriber(queue, type) then return end
  Queue.budgetUsed = Queue.budgetUsed + 1
  local entry = queue.settings.includeLinks and Entries.load(queue, entryId) or {}
  Outbox.add({
    type = type,
    workspace = queue.settings.workspace,
    queue = queue.id,
    subject = entryId,
    number = entry.number,
    label = entry.label,
    data = data,
    atMs = atMs,
  })
end
