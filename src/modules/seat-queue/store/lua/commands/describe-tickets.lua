--[[
  Reads tickets and their positions, without restarting their idle timeouts.

  Input:  fleet, tickets (keys)
  Result: nowMs; tickets: a `TicketDescription` (see lookup-scripts.ts) for each that is live
  Events: any from a timeout that is due on one of the tickets
  Keys:   all key groups; timers; outbox
]]
--- include ../includes/ticket-expiry.lua

local fleet, descriptions = Fleets.get(input.fleet), {}
local tickets = fleet and Tickets.getMany(fleet, input.tickets) or {}
for _, ticket in ipairs(tickets) do TicketExpiry.applyTimeouts(ticket) end
for _, ticket in ipairs(tickets) do
  if not ticket.isDeleted then
    descriptions[#descriptions + 1] = {
      key = ticket.key, workspace = ticket.workspace, persona = ticket.persona, user = ticket.user,
      priority = Tickets.getPriority(ticket), joinedMs = ticket.joinedMs,
      queuePosition = QueueIndex.getPosition(ticket),
    }
  end
end
return { nowMs = nowMs, tickets = descriptions }
