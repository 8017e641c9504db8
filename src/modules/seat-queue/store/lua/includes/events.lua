-- Appends the seat queue's events to the outbox. seat-event.ts declares their types.
--- include ../../../../webhooks/delivery/outbox/lua/outbox.lua
--- include keys.lua

local Events = {}

do
  local changedTicketKeys = {}

  function Events.emitTicketEvent(ticket, eventType, data)
    Outbox.add({
      type = eventType, workspace = ticket.workspace, subject = ticket.key, fleet = ticket.fleet.id,
      data = data, notify = ticket.notify, user = ticket.user,
    })
  end

  -- A mass expiry emits 100,000s of events that differ only in the ticket, so they are merged.
  function Events.emitDropped(ticket, reason)
    local lastEvent = Outbox.last
    local canMerge = lastEvent and lastEvent.type == 'queue.dropped'
      and lastEvent.data.reason == reason and lastEvent.workspace == ticket.workspace
      and lastEvent.fleet == ticket.fleet.id and lastEvent.notify == ticket.notify
      and not lastEvent.user and not ticket.user
    if canMerge then return Outbox.repeatFor(ticket.key) end
    Events.emitTicketEvent(ticket, 'queue.dropped', { reason = reason })
  end

  function Events.emitSessionEvent(session, eventType, data)
    data.pod_host, data.persona = session.host, session.persona or cjson.null
    Outbox.add({
      type = eventType, workspace = session.workspace, subject = session.id, fleet = session.fleet,
      data = data, user = session.user,
    })
  end

  -- Makes the node that serves the ticket's status stream refresh it immediately.
  function Events.publishTicketChange(ticket)
    if ticket.hasStream then changedTicketKeys[#changedTicketKeys + 1] = ticket.key end
  end

  deferWrite(function()
    if #changedTicketKeys == 0 then return end
    -- An ACL may deny PUBLISH, and an error here would roll back the script.
    redis.pcall('PUBLISH', Keys.TICKET_CHANNEL, table.concat(changedTicketKeys, ' '))
  end)
end
