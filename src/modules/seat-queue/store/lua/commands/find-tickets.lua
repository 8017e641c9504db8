--[[
  Finds the first tickets in an order range: those of `workspaces`, or among one batch of a
  subject's. It applies no timeouts. Before the opening, every order here is an arrival order, so
  that neither a list nor its cursor reveals the draw.

  Input:  fleet, afterOrder and beforeOrder (optional, exclusive), limit;
          either workspaces, or subject, workspace (optional) and afterMember (optional)
  Result: tickets (key, order), by order; nextMember: the `afterMember` of the next batch, if any
  Events: none
  Keys:   reads the fleet and ticket keys
]]
--- include ../includes/queue-index.lua
--- include ../includes/subject-index.lua

local SUBJECT_BATCH_SIZE = 500

local fleet = Fleets.get(input.fleet)
if not fleet then return { tickets = {} } end

local afterOrder, beforeOrder = input.afterOrder or -2 ^ 53, input.beforeOrder or 2 ^ 53
local tickets, nextMember, isBeforeOpening = {}, nil, Fleets.isBeforeOpening(fleet)

-- Keeps the first `limit` tickets, and narrows the range to what could displace one of them.
local function truncateTickets()
  table.sort(tickets, function(left, right) return left.order < right.order end)
  for index = #tickets, input.limit + 1, -1 do tickets[index] = nil end
  if tickets[input.limit] then beforeOrder = tickets[input.limit].order end
end

local function addSubjectTickets()
  local prefix = SubjectIndex.getSubjectPrefix(input.subject, input.workspace)
  local keys, lastMember =
    SubjectIndex.listIds(fleet, Keys.SUBJECT_TICKETS, prefix, SUBJECT_BATCH_SIZE, input.afterMember)
  if #keys == SUBJECT_BATCH_SIZE then nextMember = lastMember end
  for _, ticket in ipairs(Tickets.getMany(fleet, keys)) do
    local order = isBeforeOpening and Tickets.getArrivalOrder(ticket) or ticket.order
    if afterOrder < order and order < beforeOrder then tickets[#tickets + 1] = { key = ticket.key, order = order } end
  end
  truncateTickets()
end

-- `minOrder` and `maxOrder` (optional, exclusive) narrow the range.
local function addIndexTickets(indexKey, minOrder, maxOrder)
  local entries = call('ZRANGE', indexKey, string.format('(%.0f', math.max(afterOrder, minOrder or afterOrder)),
    string.format('(%.0f', math.min(beforeOrder, maxOrder or beforeOrder)),
    'BYSCORE', 'LIMIT', 0, input.limit, 'WITHSCORES')
  for index = 1, #entries, 2 do
    tickets[#tickets + 1] = { key = entries[index], order = tonumber(entries[index + 1]) }
  end
  if entries[1] then truncateTickets() end
end

-- Adds the tickets that a new draw has not reached yet, whose sort keys are still positive.
local function addUndrawnTickets(indexKey)
  for priority = 0, Tickets.MAX_PRIORITY do
    addIndexTickets(indexKey, Tickets.computeOrder(priority, 0), Tickets.getMinOrder(priority - 1))
  end
end

local addTickets = isBeforeOpening and addUndrawnTickets or addIndexTickets
local hasOtherTickets = not isBeforeOpening or fleet.state.isRedrawing
if input.subject then addSubjectTickets() end
for _, workspace in ipairs(input.workspaces or {}) do
  for _, partition in ipairs({ Keys.RESERVED, Keys.WAITING }) do
    if isBeforeOpening then addIndexTickets(QueueIndex.getKey(fleet, workspace, partition, Keys.DRAWN_INDEX)) end
    for _, indexName in ipairs(hasOtherTickets and QueuePosition.ALL_INDEXES or {}) do
      if fleet.state[partition .. indexName] > 0 then
        addTickets(QueueIndex.getKey(fleet, workspace, partition, indexName))
      end
    end
  end
end
return { tickets = tickets, nextMember = nextMember }
