--[[
  Which personas share pods. A persona is served while a pod with capacity lists it.

    PERSONA_SLOTS  `names[slot]` is a served persona, and `groups[slot]` its group; either may be false
    SHARED_SEATS   a row for each served persona: `row[slot]` is the capacity of the pods that list
                   both it and the persona in `slot`

  A group is a connected component of at least MIN_GROUP_SIZE personas. Its tickets have a common
  index, so that a position does not cost one rank per persona. After a persona changes its group,
  `state.isRegrouping` is set until a ticket scan has moved its tickets.

  A change costs at most the square of the persona count, whatever the number of pods. Personas
  that are listed together have equal rows, each of which is processed once.
]]
--- include call-in-chunks.lua
--- include fleets.lua
--- include work-budget.lua

local PersonaGraph = {}

do
  local MIN_GROUP_SIZE = 4
  -- Processing this many cells of a row costs as much as one Redis command.
  local CELLS_PER_COST_UNIT = 32

  local function getSlots(fleet)
    if not fleet.personaSlots then
      local encoded = call('GET', fleet.keyPrefix .. Keys.PERSONA_SLOTS)
      local slots = encoded and cmsgpack.unpack(encoded) or { names = {}, groups = {} }
      slots.byName = {}
      for slot, name in ipairs(slots.names) do
        if name then slots.byName[name] = slot end
      end
      fleet.personaSlots = slots
    end
    return fleet.personaSlots
  end

  function PersonaGraph.isServed(fleet, persona)
    return call('SISMEMBER', fleet.keyPrefix .. Keys.SERVED_PERSONAS, persona) == 1
  end

  -- Returns the id of the group of `persona` (optional), if it has one.
  function PersonaGraph.getGroup(fleet, persona)
    return persona and tonumber(call('HGET', fleet.keyPrefix .. Keys.PERSONA_GROUPS, persona)) or nil
  end

  -- Returns a map from each persona that shares a pod with `persona` to the capacity of those pods.
  -- The entry of `persona` itself is the capacity of all pods that list it.
  function PersonaGraph.getSharedSeats(fleet, persona)
    local encodedRow, seatsByPersona = call('HGET', fleet.keyPrefix .. Keys.SHARED_SEATS, persona), {}
    for slot, seats in ipairs(encodedRow and cmsgpack.unpack(encodedRow) or {}) do
      if seats > 0 then seatsByPersona[getSlots(fleet).names[slot]] = seats end
    end
    return seatsByPersona
  end

  -- Returns the capacity of the pods that list `persona`.
  function PersonaGraph.countSeats(fleet, persona)
    local encodedRow = call('HGET', fleet.keyPrefix .. Keys.SHARED_SEATS, persona)
    return encodedRow and cmsgpack.unpack(encodedRow)[getSlots(fleet).byName[persona]] or 0
  end

  function PersonaGraph.deleteRoutes(fleet)
    call('UNLINK', fleet.keyPrefix .. Keys.PERSONA_ROUTES)
    fleet.routes = nil
  end

  local function addPersona(fleet, slots, persona)
    local slot = 1
    while slots.names[slot] do slot = slot + 1 end
    slots.names[slot], slots.groups[slot], slots.byName[persona] = persona, false, slot
    call('SADD', fleet.keyPrefix .. Keys.SERVED_PERSONAS, persona)
    if call('ZSCORE', fleet.keyPrefix .. Keys.WAITING_PERSONAS, persona) then
      Fleets.markDirty(fleet).rankingCursor = '-'
    end
  end

  local function setGroup(fleet, slots, slot, group)
    if slots.groups[slot] == group then return end
    local persona, key = slots.names[slot], fleet.keyPrefix .. Keys.PERSONA_GROUPS
    slots.groups[slot] = group
    if group then call('HSET', key, persona, group) else call('HDEL', key, persona) end
    local mayHaveTickets = fleet.state[Keys.RESERVED .. Keys.ANY_PERSONA_INDEX] > 0
      or call('ZSCORE', fleet.keyPrefix .. Keys.WAITING_PERSONAS, persona)
    if mayHaveTickets then Fleets.markDirty(fleet).isRegrouping, fleet.requiresTicketScan = true, true end
  end

  local function removePersona(fleet, slots, persona)
    local slot = slots.byName[persona]
    setGroup(fleet, slots, slot, false)
    slots.names[slot], slots.byName[persona] = false, nil
    call('HDEL', fleet.keyPrefix .. Keys.SHARED_SEATS, persona)
    call('SREM', fleet.keyPrefix .. Keys.SERVED_PERSONAS, persona)
    call('UNLINK', fleet.keyPrefix .. Keys.PERSONA_RANKING .. persona)
  end

  -- Returns the connected components, each a list of slots.
  local function findComponents(fleet, slots)
    local entries, encodedRows = call('HGETALL', fleet.keyPrefix .. Keys.SHARED_SEATS), {}
    for index = 1, #entries, 2 do encodedRows[slots.byName[entries[index]]] = entries[index + 1] end
    local components, isVisited, isRowVisited, unvisitedCount = {}, {}, {}, #entries / 2
    for startSlot, name in ipairs(slots.names) do
      if name and not isVisited[startSlot] then
        local component = { startSlot }
        components[#components + 1], isVisited[startSlot], unvisitedCount = component, true, unvisitedCount - 1
        for _, memberSlot in ipairs(component) do
          local encodedRow = encodedRows[memberSlot]
          if unvisitedCount > 0 and not isRowVisited[encodedRow] then
            local row = cmsgpack.unpack(encodedRow)
            isRowVisited[encodedRow] = true
            WorkBudget.spend(#row / CELLS_PER_COST_UNIT)
            for slot = 1, #row do
              if row[slot] > 0 and not isVisited[slot] then
                component[#component + 1], isVisited[slot], unvisitedCount = slot, true, unvisitedCount - 1
              end
            end
          end
        end
      end
    end
    return components
  end

  -- A component keeps the group id of one of its members where it can, so that few tickets move.
  local function assignGroups(fleet, slots)
    local isIdTaken = {}
    for _, component in ipairs(findComponents(fleet, slots)) do
      local group = false
      if #component >= MIN_GROUP_SIZE then
        for _, slot in ipairs(component) do
          if not group and not isIdTaken[slots.groups[slot]] then group = slots.groups[slot] end
        end
        if not group then
          Fleets.incrementCounter(fleet, 'lastGroupId', 1)
          group = fleet.state.lastGroupId
        end
        isIdTaken[group] = true
      end
      for _, slot in ipairs(component) do setGroup(fleet, slots, slot, group) end
    end
  end

  -- Adds `delta` seats to every pair of `personas`. Returns whether a pair began or ceased to share
  -- a pod, and the personas that have no seats left.
  local function adjustRows(fleet, slots, personas, delta)
    local key, personaSlots = fleet.keyPrefix .. Keys.SHARED_SEATS, {}
    for index, persona in ipairs(personas) do personaSlots[index] = slots.byName[persona] end
    local updates, fieldsAndValues, hasEdgeChanged, unservedPersonas = {}, {}, false, {}
    for index, encodedRow in ipairs(call('HMGET', key, unpack(personas))) do
      if not updates[encodedRow] then
        local row = encodedRow and cmsgpack.unpack(encodedRow) or {}
        for slot = #row + 1, #slots.names do row[slot] = 0 end
        for personaIndex = 1, #personaSlots do
          local slot = personaSlots[personaIndex]
          local seats = row[slot] + delta
          if seats == 0 or seats == delta then hasEdgeChanged = true end
          row[slot] = seats
        end
        updates[encodedRow] = { row = row, encoded = cmsgpack.pack(row) }
        WorkBudget.spend(2 * #row / CELLS_PER_COST_UNIT)
      end
      local update = updates[encodedRow]
      fieldsAndValues[2 * index - 1], fieldsAndValues[2 * index] = personas[index], update.encoded
      if update.row[personaSlots[index]] == 0 then table.insert(unservedPersonas, personas[index]) end
    end
    callInChunks('HSET', key, fieldsAndValues)
    return hasEdgeChanged, unservedPersonas
  end

  -- Records that the capacity of the pods that list exactly `personas` changed by `delta`.
  function PersonaGraph.adjustSeats(fleet, personas, delta)
    local slots = getSlots(fleet)
    for _, persona in ipairs(personas) do
      if not slots.byName[persona] then addPersona(fleet, slots, persona) end
    end
    local hasEdgeChanged, unservedPersonas = adjustRows(fleet, slots, personas, delta)
    if not hasEdgeChanged then return end

    for _, persona in ipairs(unservedPersonas) do removePersona(fleet, slots, persona) end
    assignGroups(fleet, slots)
    PersonaGraph.deleteRoutes(fleet)
    local key = fleet.keyPrefix .. Keys.PERSONA_SLOTS
    if next(slots.byName) then
      call('SET', key, cmsgpack.pack({ names = slots.names, groups = slots.groups }))
    else
      call('DEL', key)
    end
  end
end
