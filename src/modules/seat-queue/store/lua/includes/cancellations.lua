--[[
  Deferred cancels, and the tombstones of tickets that were cancelled before their claim deadline.

  A page cannot tell a reload from a close, so it defers its cancel: `ticket.pendingCancel` replaces
  the idle timeout (see expiry-rules.lua) until a poll revokes it. It has `requestedMs`, `delayS`
  and `ignoresSecretKeys`.
]]
--- include events.lua
--- include idle-checks.lua

-- DELAY_S is how long a reloaded page has to resume its ticket or session.
local Cancellations = { DELAY_S = 4 }

do
  -- The closed page's own stream may be refreshed for this long, until its node sees the close.
  local STREAM_CLOSE_LAG_MS = 1000
  -- Only removes the key. The stored deadline decides, because it follows the scripts' clock.
  local TOMBSTONE_TTL_MARGIN_MS = 60000

  local function getTombstoneKey(fleet, workspace, ticketKey)
    return fleet.keyPrefix .. Keys.CANCELLED_TICKET .. workspace .. ':' .. ticketKey
  end

  function Cancellations.deferCancel(ticket, isSecretKey)
    if ticket.pendingCancel then return end
    local isShared = ticket.user and ticket.user.isShared
    local intervalS = math.max(ticket.fleet.settings.retry_after_s, math.ceil((ticket.sleepMs or 0) / 1000))
    ticket.pendingCancel = {
      requestedMs = nowMs,
      -- Another client of a shared ticket must have time for its next poll.
      delayS = math.max(Cancellations.DELAY_S, isShared and intervalS + 1 or 0),
      -- A backend's poll or claim does not show that the page is back.
      ignoresSecretKeys = not (isSecretKey or isShared),
    }
    Tickets.save(ticket)
    IdleChecks.scheduleCheck(ticket)
    Events.publishTicketChange(ticket)
  end

  -- Revokes the ticket's pending cancel, if `poll` shows that a client is still waiting.
  function Cancellations.revokeCancel(ticket, poll)
    local pendingCancel = ticket.pendingCancel
    if pendingCancel.ignoresSecretKeys and poll.isSecretKey then return end
    if poll.stream == 'refresh' and nowMs < pendingCancel.requestedMs + STREAM_CLOSE_LAG_MS then return end
    ticket.pendingCancel = nil
    Tickets.save(ticket)
  end

  -- A queue.claimable event may be in flight, and its handler's claim must not rejoin the queue.
  function Cancellations.recordTombstone(ticket)
    local remainingMs = (ticket.deadlineS or 0) * 1000 - nowMs
    if remainingMs <= 0 then return end
    call('SET', getTombstoneKey(ticket.fleet, ticket.workspace, ticket.key), ticket.deadlineS,
      'PX', remainingMs + TOMBSTONE_TTL_MARGIN_MS)
  end

  -- Returns the claim deadline of a cancelled ticket, if it has not passed.
  function Cancellations.findTombstone(fleet, workspace, ticketKey)
    local deadlineS = tonumber(call('GET', getTombstoneKey(fleet, workspace, ticketKey)))
    if deadlineS and nowMs < deadlineS * 1000 then return deadlineS end
  end
end
