--[[
  Events are appended to the shard's outbox by the script that causes them, so an event exists if
  and only if its state change happened. One stream entry holds many events.

  An event has `type`, `workspace`, `subject` (the ticket, session or entry that it is about) and
  `data`, plus the fields of its queue type. `atMs` defaults to `nowMs`.
]]
local Outbox = {}

do
  local EVENTS_PER_ENTRY = 200
  local events, eventCount = {}, 0

  local function flushEvents()
    if eventCount == 0 then return end
    call('XADD', shard .. 'outbox', '*', 'events', cjson.encode(events))
    events, eventCount, Outbox.last = {}, 0, nil
  end

  local function appendItem(list, item)
    list[#list + 1], eventCount = item, eventCount + 1
    if eventCount == EVENTS_PER_ENTRY then flushEvents() end
  end

  function Outbox.add(event)
    event.atMs = event.atMs or nowMs
    Outbox.last = event
    appendItem(events, event)
  end

  -- Adds a copy of `Outbox.last` with another subject, at a tenth of the cost of `Outbox.add`. The
  -- subject is stored in that event's `also` list, which `parseEvents` expands.
  function Outbox.repeatFor(subject)
    local last = Outbox.last
    last.also = last.also or {}
    appendItem(last.also, subject)
  end

  deferWrite(flushEvents)
end
