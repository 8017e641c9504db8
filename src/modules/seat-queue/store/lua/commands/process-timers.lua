--[[
  Fires a batch of this shard's due timers of one kind.

  Input:  kind, a key of `handlers`
  Result: nowMs; nextMs, as `processDue` returns it; positionChanges, the input of emit-positions.lua
  Events: any except queue.position
  Keys:   all key groups; timers; outbox
]]
--- include ../includes/fleet-tasks.lua

-- Cost is measured in tickets read. The budget keeps one call within a few milliseconds.
local BUDGET, TIMER_COST, IDLE_BATCH_SIZE = 500, 8, 250
local positionChanges, handlers = {}, {}

handlers['idle-window'] = function(fleet, bucket)
  local tickets, entryCount = IdleChecks.popBucket(fleet, tonumber(bucket), IDLE_BATCH_SIZE)
  for _, ticket in ipairs(tickets) do
    if TicketExpiry.applyTimeouts(ticket) then IdleChecks.scheduleCheck(ticket) end
  end
  return entryCount
end

handlers['claim-deadline'] = function(fleet, key)
  local ticket = TicketExpiry.applyTimeouts(Tickets.get(fleet, key))
  if ticket and ticket.host then Reservations.scheduleClaimTimeout(ticket) end
end

handlers['session-timeout'] = function(fleet, id)
  local session = Sessions.getActiveSession(id)
  if session then Sessions.save(fleet, session) end
end

handlers['pod-ttl'] = function(fleet, host)
  local pod = PodChanges.getActivePod(fleet, host)
  if pod then PodChanges.enforcePodTtl(fleet, pod) end
end

handlers['next-admission'] = Reservations.assignSeats

handlers['position-events'] = function(fleet)
  return Positions.collectChanges(fleet, positionChanges) * 2
end

handlers['fleet-tasks'] = function(fleet)
  return FleetTasks.runStep(fleet) and BUDGET
end

local nextMs = Timers.getSet(input.kind).processDue(BUDGET, function(timerId)
  local fleetId, resourceId = Timers.parseId(timerId)
  local fleet = Fleets.get(fleetId)
  if fleet then
    local cost = TIMER_COST + (handlers[input.kind](fleet, resourceId) or 0)
    -- The next timer may free a seat, which the same script call must have the budget to assign.
    return WorkBudget.isExhausted() and BUDGET or cost
  end
  if input.kind == 'idle-window' then call('UNLINK', IdleChecks.getBucketKey(fleetId, resourceId)) end
end)
return { nowMs = nowMs, nextMs = nextMs, positionChanges = positionChanges }
