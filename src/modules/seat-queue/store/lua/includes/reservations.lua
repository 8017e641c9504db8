--[[
  Assigns free seats to waiting tickets. A script that frees a seat, ends a reservation or raises a
  workspace's `max_seats` also assigns seats, so a free seat implies that no compatible ticket of a
  workspace below its cap is waiting. The exception is an assignment that exceeds one script's work
  budget: `state.hasPendingAssignment` is then set until fleet-tasks.lua completes it. Seats that
  admission-schedule.lua holds back are assigned by its timer.
]]
--- include admission-schedule.lua
--- include pools.lua
--- include ticket-queue.lua

local Reservations = {}

do
  -- A drawn ticket costs more: it has another index, and its records are scattered in memory.
  local ASSIGNMENT_COST, DRAWN_ASSIGNMENT_COST = 16, 52

  local function getClaimTimerRef(ticket)
    return Timers.getRef('claim-deadline', ticket.fleet, ticket.key)
  end

  function Reservations.scheduleClaimTimeout(ticket)
    Timers.setAnnouncedDeadline(getClaimTimerRef(ticket), ticket.deadlineS * 1000)
  end

  -- Sets the claim deadline to `claim_window_s` from now or, if that is later, from when the
  -- ticket's client must next poll. Emits queue.claimable.
  function Reservations.startClaimWindow(ticket)
    ticket.announcedMs = nowMs
    local wakeMs = ticket.sleepMs and Uptime.getIdleDeadlineMs(ticket.touchedMs, 0) + ticket.sleepMs or nowMs
    ticket.deadlineS = math.ceil(math.max(nowMs, wakeMs) / 1000) + ticket.fleet.settings.claim_window_s
    ticket.lastNotifiedPosition = QueueIndex.getPosition(ticket).position
    Tickets.save(ticket)
    Reservations.scheduleClaimTimeout(ticket)
    Events.publishTicketChange(ticket)
    Events.emitTicketEvent(ticket, 'queue.claimable', {
      position = ticket.lastNotifiedPosition, claim_deadline = ticket.deadlineS, pod_host = ticket.host,
    })
  end

  local function reserveSeat(ticket, pod)
    local fleet = ticket.fleet
    QueueIndex.remove(ticket)
    History.recordReservation(ticket)
    AdmissionSchedule.recordAdmission(fleet)
    ticket.host, ticket.reservedMs = pod.host, nowMs
    QueueIndex.add(ticket)
    Pools.adjustSeatUsage(fleet, pod, 'reserved', 1)
    WorkspaceUsage.incrementCounter(fleet, ticket.workspace, 'reserved', 1)
    WorkspaceUsage.advanceTurn(WorkspaceUsage.get(fleet, ticket.workspace))
    call('ZADD', fleet.keyPrefix .. Keys.POD_RESERVATIONS .. pod.host, ticket.order, ticket.key)
    Reservations.startClaimWindow(ticket)
  end

  -- Ends the ticket's reservation and returns its pod. The caller must use or reassign the seat, and
  -- remove or requeue the ticket; until then the ticket keeps its position but cannot get a seat.
  -- `outcome` is 'claimed', 'lapsed', 'abandoned' or 'moved'.
  function Reservations.releaseSeat(ticket, outcome)
    local fleet = ticket.fleet
    local pod = Pods.get(fleet, ticket.host)
    History.recordReservationEnd(ticket, outcome)
    ticket.host, ticket.reservedMs, ticket.announcedMs, ticket.isReleased = nil, nil, nil, true
    Tickets.save(ticket)
    WorkspaceUsage.incrementCounter(fleet, ticket.workspace, 'reserved', -1)
    Pools.adjustSeatUsage(fleet, pod, 'reserved', -1)
    call('ZREM', fleet.keyPrefix .. Keys.POD_RESERVATIONS .. pod.host, ticket.key)
    Timers.cancel(getClaimTimerRef(ticket))
    Positions.markDirtyFrom(fleet, ticket.order)
    Events.publishTicketChange(ticket)
    return pod
  end

  -- Makes a ticket whose seat was released wait again.
  function Reservations.requeueTicket(ticket)
    QueueIndex.remove(ticket)
    ticket.isReleased = nil
    QueueIndex.add(ticket)
  end

  -- Releases a reservation that its pod cannot keep. The caller must assign seats.
  function Reservations.revokeSeat(ticket)
    Reservations.releaseSeat(ticket, 'moved')
    Reservations.requeueTicket(ticket)
  end

  -- Returns the ticket that is served next among those that a free seat suits, and that seat's pod.
  local function findNextAssignment(fleet)
    local ticket = WorkspaceRanking.findNextTicket(fleet)
    if not ticket then return nil end
    local pod = Pools.findFreePod(fleet, ticket.persona)
    if pod then return ticket, pod end
    -- Every free seat is on a pod that lists personas.
    local personas = Pools.findFreePersonas(fleet)
    ticket = personas[1] and WorkspaceRanking.findNextTicket(fleet, personas)
    return ticket, ticket and Pools.findFreePod(fleet, ticket.persona)
  end

  function Reservations.deferAssignment(fleet)
    Fleets.markDirty(fleet).hasPendingAssignment = true
    Timers.scheduleFleetTasks(fleet)
  end

  -- Reserves free seats for waiting tickets, in the order of workspace-ranking.lua.
  function Reservations.assignSeats(fleet)
    while not fleet.settings.paused and fleet.state.free > 0 and QueueIndex.countWaiting(fleet) > 0 do
      if AdmissionSchedule.deferIfLimited(fleet) then return end
      if not WorkspaceRanking.completeRankings(fleet) then return Reservations.deferAssignment(fleet) end
      local ticket, pod = findNextAssignment(fleet)
      if not ticket then return end
      -- A script's first assignment is never deferred, so that every call makes progress.
      if fleet.hasAssigned and WorkBudget.isExhausted() then return Reservations.deferAssignment(fleet) end
      fleet.hasAssigned = true
      WorkBudget.spend(ticket.arrival and DRAWN_ASSIGNMENT_COST or ASSIGNMENT_COST)
      local dropReason = ExpiryRules.getDropReason(ticket)
      if dropReason then TicketQueue.removeTicket(ticket, dropReason) else reserveSeat(ticket, pod) end
    end
  end

  -- Like `assignSeats`, and also continues a deferred assignment.
  function Reservations.resumeAssignment(fleet)
    Fleets.markDirty(fleet).hasPendingAssignment = nil
    Reservations.assignSeats(fleet)
  end

  -- Returns a pod whose free seat a new request of this workspace can take without overtaking a
  -- waiting ticket or exceeding a limit. If the request must wait for the schedule, sets its timer.
  function Reservations.findAvailablePod(usage, persona)
    local fleet = usage.fleet
    local hasSchedule = AdmissionSchedule.isEnabled(fleet)
    -- The next-admission timer may be late, and its seats belong to the waiting tickets.
    if hasSchedule and not fleet.state.hasPendingAssignment then Reservations.assignSeats(fleet) end
    if fleet.settings.paused or fleet.state.hasPendingAssignment then return nil end
    if hasSchedule and AdmissionSchedule.deferIfLimited(fleet) then return nil end
    if WorkspaceUsage.countAllowedSeats(usage) == 0 then return nil end
    return Pools.findFreePod(fleet, persona)
  end

  -- Applies `limits` (optional) if they are newer than the workspace's stored ones.
  function Reservations.applyLimits(usage, limits)
    if WorkspaceUsage.updateLimits(usage, limits) then Reservations.assignSeats(usage.fleet) end
  end
end
