--[[
  queue.position events. A subscribed ticket is either watched, and is checked when the queue
  changes ahead of it, or throttled until `position_throttle_s` has elapsed. A queue change only
  records its order in `state.dirtyFromOrder`; a timer then sweeps the watched tickets in batches,
  resuming at `state.sweepCursor`.

  An event includes an ETA, which is computed in Node.js. `collectChanges` returns the changes to
  the caller, which passes each to `emitChange` with its ETA. If the caller does not do so within
  ETA_LEASE_MS, the change is collected again.
]]
--- include events.lua
--- include queue-index.lua
--- include timers.lua
--- include workspace-usage.lua

local Positions = {}

do
  local BATCH_SIZE = 100
  local ETA_LEASE_MS = 2000

  local function getWatchedKey(fleet) return fleet.keyPrefix .. Keys.WATCHED_TICKETS end
  local function getThrottledKey(fleet) return fleet.keyPrefix .. Keys.THROTTLED_TICKETS end

  local function scheduleCheckAt(fleet, atMs)
    Timers.scheduleNoLaterThan(Timers.getRef('position-events', fleet), atMs)
  end

  local function hasSubscribers(ticket)
    return ticket.notify or WorkspaceUsage.get(ticket.fleet, ticket.workspace).hasPositionSubscribers
  end

  local function getThrottleEndMs(ticket)
    -- Even the time of an event would reveal the draw, because a sweep starts at a change's order.
    if Fleets.isBeforeOpening(ticket.fleet) then return ticket.fleet.state.opensAtMs end
    if not ticket.lastNotifiedMs then return 0 end
    return ticket.lastNotifiedMs + ticket.fleet.settings.position_throttle_s * 1000
  end

  local function watchTicket(ticket)
    call('ZREM', getThrottledKey(ticket.fleet), ticket.key)
    call('ZADD', getWatchedKey(ticket.fleet), ticket.order, ticket.key)
  end

  local function throttleTicket(ticket, untilMs)
    call('ZREM', getWatchedKey(ticket.fleet), ticket.key)
    call('ZADD', getThrottledKey(ticket.fleet), untilMs, ticket.key)
  end

  -- Records that the positions of tickets from `order` onwards may have changed.
  function Positions.markDirtyFrom(fleet, order)
    local state = fleet.state
    if state.subscribedCount == 0 or (state.dirtyFromOrder or math.huge) <= order then return end
    Fleets.markDirty(fleet).dirtyFromOrder = order
    scheduleCheckAt(fleet, nowMs)
  end

  -- Starts position events for the ticket, if it has a notify target or its workspace subscribes.
  function Positions.subscribe(ticket)
    if ticket.isSubscribed or not hasSubscribers(ticket) then return end
    ticket.isSubscribed = true
    Tickets.save(ticket)
    Fleets.incrementCounter(ticket.fleet, 'subscribedCount', 1)
    watchTicket(ticket)
    Positions.markDirtyFrom(ticket.fleet, ticket.order)
  end

  function Positions.unsubscribe(ticket)
    if not ticket.isSubscribed then return end
    ticket.isSubscribed = nil
    Tickets.save(ticket)
    Fleets.incrementCounter(ticket.fleet, 'subscribedCount', -1)
    call('ZREM', getWatchedKey(ticket.fleet), ticket.key)
    call('ZREM', getThrottledKey(ticket.fleet), ticket.key)
  end

  -- Returns the ticket's `QueuePosition` if an event is due. Otherwise unsubscribes, throttles or
  -- watches the ticket.
  local function checkPositionChange(ticket)
    if not hasSubscribers(ticket) then return Positions.unsubscribe(ticket) end
    local throttleEndMs = getThrottleEndMs(ticket)
    if nowMs < throttleEndMs then return throttleTicket(ticket, throttleEndMs) end
    -- A reserved ticket gets no position events after queue.claimable: it only has to claim.
    local queuePosition = not ticket.host and QueueIndex.getPosition(ticket)
    if queuePosition and queuePosition.position ~= ticket.lastNotifiedPosition then
      return queuePosition
    end
    watchTicket(ticket)
  end

  local function getNextSweepBatch(fleet)
    local state = fleet.state
    -- A sweep completes before the next starts; otherwise changes at the head would starve the tail.
    local minOrder = state.sweepCursor or state.dirtyFromOrder
    if not minOrder then return {} end
    if not state.sweepCursor then state.dirtyFromOrder = nil end
    local keys = call('ZRANGE', getWatchedKey(fleet), minOrder, '+inf', 'BYSCORE', 'LIMIT', 0, BATCH_SIZE)
    local tickets = Tickets.getMany(fleet, keys)
    Fleets.markDirty(fleet).sweepCursor = #keys == BATCH_SIZE and tickets[BATCH_SIZE].order + 1 or nil
    return tickets
  end

  local function scheduleNextCheck(fleet)
    local isSweepPending = fleet.state.sweepCursor or fleet.state.dirtyFromOrder
    local atMs = isSweepPending and nowMs or call('ZRANGE', getThrottledKey(fleet), 0, 0, 'WITHSCORES')[2]
    if atMs then scheduleCheckAt(fleet, atMs) end
  end

  -- Appends one batch of position changes to `changes`, and returns the number of tickets checked.
  function Positions.collectChanges(fleet, changes)
    local unthrottledKeys =
      call('ZRANGE', getThrottledKey(fleet), '-inf', nowMs, 'BYSCORE', 'LIMIT', 0, BATCH_SIZE)
    local tickets = getNextSweepBatch(fleet)
    for _, ticket in ipairs(Tickets.getMany(fleet, unthrottledKeys)) do tickets[#tickets + 1] = ticket end
    for _, ticket in ipairs(tickets) do
      local change = checkPositionChange(ticket)
      if change then
        change.fleet, change.workspace, change.ticket = fleet.id, ticket.workspace, ticket.key
        changes[#changes + 1] = change
        throttleTicket(ticket, nowMs + ETA_LEASE_MS)
      end
    end
    scheduleNextCheck(fleet)
    return #tickets
  end

  -- Emits queue.position for a collected change, if an event is still due.
  function Positions.emitChange(ticket, etaSeconds)
    local change = ticket.isSubscribed and checkPositionChange(ticket)
    if not change then return end
    ticket.lastNotifiedPosition, ticket.lastNotifiedMs = change.position, nowMs
    Tickets.save(ticket)
    throttleTicket(ticket, getThrottleEndMs(ticket))
    scheduleCheckAt(ticket.fleet, getThrottleEndMs(ticket))
    Events.emitTicketEvent(ticket, 'queue.position', { position = change.position, eta_seconds = etaSeconds })
  end
end
