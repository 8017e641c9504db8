-- Read-only rules for when a ticket must be dropped. ticket-expiry.lua applies them.
--- include ../../../../deadlines/lua/uptime.lua
--- include tickets.lua

local ExpiryRules = {}

-- Returns the time at which the ticket's idle timeout expires.
function ExpiryRules.getIdleDeadlineMs(ticket)
  local pendingCancel = ticket.pendingCancel
  if pendingCancel then return Uptime.getIdleDeadlineMs(pendingCancel.requestedMs, pendingCancel.delayS) end
  local settings = ticket.fleet.settings
  -- Two intervals, so that one lost poll does not drop the ticket.
  local extensionMs = 2 * (ticket.sleepMs or 0)
  if not ticket.notify then return Uptime.getIdleDeadlineMs(ticket.touchedMs, settings.idle_s) + extensionMs end
  local idleDeadlineMs = Uptime.getIdleDeadlineMs(ticket.touchedMs, settings.notify_idle_s) + extensionMs
  return math.max(idleDeadlineMs, (ticket.deadlineS or 0) * 1000)
end

-- `state.drains` maps a workspace id, or '*' for all, to the last arrival number that is drained.
function ExpiryRules.isDrained(ticket)
  local drains = ticket.fleet.state.drains
  if not drains then return false end
  local lastDrainedArrival = math.max(drains['*'] or 0, drains[ticket.workspace] or 0)
  return Tickets.getArrivalNumber(ticket) <= lastDrainedArrival
end

-- Returns 'drained', 'idle', 'cancelled', or nil if the ticket stays in the queue.
function ExpiryRules.getDropReason(ticket)
  if ticket.fleet.state.drains and ExpiryRules.isDrained(ticket) then return 'drained' end
  if nowMs >= ExpiryRules.getIdleDeadlineMs(ticket) then return ticket.pendingCancel and 'cancelled' or 'idle' end
end
