--[[
  Removes a ticket from the queue at its client's request. The cancel is deferred (see
  cancellations.lua) if `isDeferred` is set, or if a page sends it for a ticket with several clients.

  Input:  fleet, revision, workspace, ticket, isDeferred, isSecretKey
  Result: an empty object, or outcome stale_revision
  Events: queue.claimable if its seat is reassigned; queue.dropped if it had already expired
  Keys:   fleet, ticket, position, pod and history keys; timers; outbox
]]
--- include ../includes/ticket-expiry.lua

local fleet = Fleets.get(input.fleet, input.revision)
if not fleet then return { outcome = 'stale_revision' } end

local ticket = TicketExpiry.applyTimeouts(Tickets.getForWorkspace(fleet, input.ticket, input.workspace))
if not ticket then return {} end

if input.isDeferred or not input.isSecretKey and ticket.user and ticket.user.isShared then
  Cancellations.deferCancel(ticket, input.isSecretKey)
else
  TicketExpiry.dropTicket(ticket, 'cancelled')
end
return {}
