--[[
  An incremental HSCAN over a fleet's tickets, after a change that may affect any of them: a drain,
  a shorter idle timeout or throttle, a workspace's new position subscription, a persona's new
  group, or a change of `opens_at`.
]]
--- include ticket-expiry.lua

local TicketScan = {}

-- Starts a scan, or restarts the one in progress.
function TicketScan.start(fleet)
  Fleets.markDirty(fleet).scanCursor = '0'
  Timers.scheduleFleetTasks(fleet)
end

function TicketScan.runStep(fleet)
  local store = Tickets.getStore(fleet)
  local cursor, entries = unpack(call('HSCAN', store.key, fleet.state.scanCursor, 'COUNT', 100))
  for index = 1, #entries, 2 do
    local ticket = TicketExpiry.applyTimeouts(HashStore.cacheRecord(store, entries[index], entries[index + 1]))
    if ticket then
      IdleChecks.scheduleCheck(ticket)
      if fleet.state.isRegrouping then QueueIndex.updateGroup(ticket) end
      if fleet.state.isRedrawing and ticket.joinedMs < (fleet.state.opensAtMs or 0) then
        local sortKey = OpeningDraw.computeSortKey(fleet, Tickets.getArrivalNumber(ticket))
        TicketQueue.reorderTicket(ticket, Tickets.computeOrder(Tickets.getPriority(ticket), sortKey))
      end
      -- Resubscribing discards a throttle from a longer `position_throttle_s` or a later `opens_at`.
      Positions.unsubscribe(ticket)
      Positions.subscribe(ticket)
    end
  end
  local state = Fleets.markDirty(fleet)
  state.scanCursor = cursor
  if cursor ~= '0' then return end
  if state.isRegrouping then PersonaGraph.deleteRoutes(fleet) end
  state.scanCursor, state.drains, state.isRegrouping, state.isRedrawing = nil, nil, nil, nil
end

-- Sets the opening time (optional). If that closes an open fleet, a new draw begins with the key
-- `drawSecret`, and includes the queued tickets.
function TicketScan.setOpeningTime(fleet, opensAtMs, drawSecret)
  local state, wasBeforeOpening = Fleets.markDirty(fleet), Fleets.isBeforeOpening(fleet)
  local isEarlier = wasBeforeOpening and (opensAtMs or 0) < state.opensAtMs
  state.opensAtMs = opensAtMs
  if not wasBeforeOpening and Fleets.isBeforeOpening(fleet) then
    state.drawSecret = drawSecret
    if QueueIndex.countWaiting(fleet) + state.reserved == 0 then return end
    state.isRedrawing = true
    TicketScan.start(fleet)
  elseif isEarlier and state.subscribedCount > 0 then
    TicketScan.start(fleet)
  end
end

-- Marks all current tickets in `scope` (a workspace id, or '*' for all) as drained.
function TicketScan.startDrain(fleet, scope)
  local state = Fleets.markDirty(fleet)
  state.drains = state.drains or {}
  state.drains[scope] = state.arrivals
  TicketScan.start(fleet)
end

-- Records whether the workspace has position subscribers. Starts a scan, and returns true, if it
-- has more tickets to subscribe than the `alreadySubscribedCount` that the caller handles.
function TicketScan.setPositionSubscription(fleet, workspace, hasSubscribers, alreadySubscribedCount)
  local usage = WorkspaceUsage.get(fleet, workspace)
  if (usage.hasPositionSubscribers or false) == hasSubscribers then return false end
  usage.hasPositionSubscribers = hasSubscribers or nil
  WorkspaceUsage.save(usage)
  if not hasSubscribers or usage.tickets <= alreadySubscribedCount then return false end
  TicketScan.start(fleet)
  return true
end
