-- Adds tickets to the queue and removes them. Seats are handled by reservations.lua.
--- include cancellations.lua
--- include events.lua
--- include history.lua
--- include idle-checks.lua
--- include opening-draw.lua
--- include positions.lua
--- include pods.lua
--- include subject-index.lua
--- include usage-meter.lua
--- include visit-log.lua
--- include workspace-ranking.lua

local TicketQueue = {}

-- Inserts a new ticket, and returns its `QueuePosition`. Unless the fleet has yet to
-- open, it goes behind all others of its workspace and priority. The caller
-- must schedule its idle check.
function TicketQueue.enqueueTicket(ticket, priority)
  local fleet = ticket.fleet
  Fleets.incrementCounter(fleet, 'arrivals', 1)
  local sortKey = Fleets.isBeforeOpening(fleet) and OpeningDraw.computeSortKey(fleet, fleet.state.arrivals) or nil
  ticket.order = Tickets.computeOrder(priority, sortKey or fleet.state.arrivals)
  ticket.arrival = sortKey and fleet.state.arrivals
  ticket.joinedMs, ticket.touchedMs = nowMs, nowMs
  Tickets.save(ticket)
  QueueIndex.add(ticket)
  WorkspaceUsage.incrementCounter(fleet, ticket.workspace, 'tickets', 1)
  Positions.markDirtyFrom(fleet, ticket.order)
  -- The estimate of a workspace's first ticket reads the workspace's rank.
  if WorkspaceUsage.get(fleet, ticket.workspace).waiting == 1 then WorkspaceRanking.applyChanges() end
  local queuePosition = QueueIndex.getPosition(ticket)
  ticket.lastNotifiedPosition = queuePosition.position
  return queuePosition
end

-- Moves a ticket to `order`. It keeps its arrival number, its reservation and its idle deadline.
function TicketQueue.reorderTicket(ticket, order)
  local fleet, previousOrder, arrivalNumber = ticket.fleet, ticket.order, Tickets.getArrivalNumber(ticket)
  local usage = WorkspaceUsage.get(fleet, ticket.workspace)
  local turn = usage.turn
  Positions.unsubscribe(ticket)
  QueueIndex.remove(ticket)
  ticket.order, ticket.arrival = order, nil
  if Tickets.getArrivalNumber(ticket) ~= arrivalNumber then ticket.arrival = arrivalNumber end
  Tickets.save(ticket)
  QueueIndex.add(ticket)
  -- Adding a workspace's only waiting ticket advances its turn, as if it had just begun to wait.
  usage.turn = turn

  if ticket.host then
    call('ZADD', fleet.keyPrefix .. Keys.POD_RESERVATIONS .. ticket.host, order, ticket.key)
    local pod = Pods.get(fleet, ticket.host)
    if pod.reconcileCursor then
      pod.reconcileCursor = math.max(pod.reconcileCursor, order)
      Pods.save(fleet, pod)
    end
  end
  Positions.subscribe(ticket)
  Positions.markDirtyFrom(fleet, math.min(previousOrder, order))
  Events.publishTicketChange(ticket)
end

-- Removes a ticket that has no reservation. `reason` is 'claimed', 'cancelled' or a drop reason.
function TicketQueue.removeTicket(ticket, reason)
  QueueIndex.remove(ticket)
  Positions.unsubscribe(ticket)
  Positions.markDirtyFrom(ticket.fleet, ticket.order)
  WorkspaceUsage.incrementCounter(ticket.fleet, ticket.workspace, 'tickets', -1)
  Tickets.delete(ticket)
  SubjectIndex.remove(ticket.fleet, Keys.SUBJECT_TICKETS, ticket)
  if reason == 'cancelled' then Cancellations.recordTombstone(ticket) end
  History.recordExit(ticket, reason)
  Events.publishTicketChange(ticket)
  if reason == 'claimed' then return end
  local usage = WorkspaceUsage.get(ticket.fleet, ticket.workspace)
  UsageMeter.incrementCounter(usage, reason == 'cancelled' and 'cancelled' or 'dropped')
  VisitLog.append(ticket.fleet, ticket, reason, nowMs)
  if reason ~= 'cancelled' then Events.emitDropped(ticket, reason) end
end
