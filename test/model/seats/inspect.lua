--[[
  Reads a fleet's tickets without touching them or applying timeouts, which no route can do.

  Input:  fleet, workspaces (ids)
  Result: tickets: each one's reservation, position and sort key, by key; turns: by workspace id
]]
--- include ../../../src/modules/seat-queue/store/lua/includes/queue-index.lua

local fleet, tickets, turns = Fleets.get(input.fleet), {}, {}
for _, key in ipairs(call('HKEYS', Tickets.getStore(fleet).key)) do
  local ticket = Tickets.get(fleet, key)
  local result = QueueIndex.getPosition(ticket)
  local drawnKey = ticket.order - Tickets.computeOrder(Tickets.getPriority(ticket), 0)
  tickets[key] = { position = result.position, host = ticket.host, deadlineS = result.claimDeadline, drawnKey = drawnKey }
end
for _, workspace in ipairs(input.workspaces) do turns[workspace] = WorkspaceUsage.get(fleet, workspace).turn end
return { tickets = tickets, turns = turns }
