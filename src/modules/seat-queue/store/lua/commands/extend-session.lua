--[[
  Moves a session's expiry to `max_session_s` from now, unless its seat is contended.

  Input:  session, owner (a workspace id or a fleet id)
  Result: outcome extended, with session; outcome seat_contended, with maxSeats and heldCount if the
          workspace is above its cap; or false if the session is not active or has another owner
  Events: those of end-session.lua, if the session has expired; queue.dropped for expired tickets
  Keys:   all key groups; timers; outbox
]]
--- include ../includes/sessions.lua
--- include ../includes/ticket-expiry.lua

local session, fleet = Sessions.getForOwner(input.session, input.owner)
if not session then return false end
local pod, usage = Pods.get(fleet, session.host), WorkspaceUsage.get(fleet, session.workspace)

-- A workspace at its cap is not ranked, but would be below the cap if this session ended.
local function findOwnWaitingTicket()
  if usage.waiting == 0 then return nil end
  if not pod.personas then return (QueueIndex.findFirstWaiting(usage)) end
  for _, persona in ipairs(pod.personas) do
    local key = QueueIndex.readHead(usage, Keys.PERSONA_INDEX .. persona)
    if key then return Tickets.get(fleet, key) end
  end
end

-- Whether a ticket waits that could take the seat. Past the work budget, the answer is yes.
local function isSeatContended()
  if Pods.getCapacity(pod) == 0 then return false end
  while WorkspaceRanking.completeRankings(fleet) and not WorkBudget.isExhausted() do
    local ticket = findOwnWaitingTicket() or WorkspaceRanking.findNextTicket(fleet, pod.personas)
    if not ticket then return false end
    if TicketExpiry.applyTimeouts(ticket) then break end
    WorkBudget.spend(8)
  end
  return true
end

local heldCount, maxSeats = WorkspaceUsage.countHeldSeats(usage), usage.limits.maxSeats
if maxSeats and heldCount > maxSeats then
  return { outcome = 'seat_contended', heldCount = heldCount, maxSeats = maxSeats }
end
if isSeatContended() then return { outcome = 'seat_contended' } end

session.expiresS = math.ceil(nowMs / 1000) + fleet.settings.max_session_s
Sessions.save(fleet, session)
return { outcome = 'extended', session = session }
