--[[
  The ticket record. `key` and `fleet` are set on load and are not stored.

    order                 priority, then sort key (see `computeOrder`); lower is served first
    arrival               its arrival number, if that differs from its sort key
    group                 the persona group in whose index it is (persona-graph.lua)
    workspace, persona
    joinedMs, touchedMs   time of the join; of the last poll
    sleepMs               how long after `touchedMs` a client may sleep (poll-interval.lua)
    idleBucket            the bucket in which idle-checks.lua next checks it
    notify                the encrypted notify target, if it has one
    user                  its `SeatUser` (see seat-scripts.ts), if it has a subject or metadata
    pendingCancel         see cancellations.lua
    hasStream             a status stream has been opened for it
    rejoined              its key was used before, so it may have had a session
    isSubscribed          it receives position events
    lastNotifiedPosition  the position last reported to the client
    lastNotifiedMs        time of the last queue.position event
    host, reservedMs      pod and start time of its reservation, if it has one
    deadlineS             its latest claim deadline; kept after the reservation ends
    announcedMs           when the current reservation's deadline was announced
    lapses                count of missed claim deadlines
]]
--- include fleets.lua

local Tickets = { PRIORITY_SPAN = 1e12, MAX_PRIORITY = 9, MIN_ORDER = -5e11 }

do
  -- Required fields are packed by position: names would double the size of a million records.
  -- `sleepMs`, which most tickets of a long queue have, follows as a MessagePack uint32 if it is
  -- set, and then the other optional fields as a MessagePack map.
  local REQUIRED_FIELDS_FORMAT = '>i6I6I6I5I3s'
  local SLEEPING_FORMAT, UINT32_TAG = REQUIRED_FIELDS_FORMAT .. 'BI4', 0xce
  local FIELDS_BY_STORED_NAME = {
    streamed = 'hasStream', followed = 'isSubscribed', toldMs = 'lastNotifiedMs',
    promisedMs = 'announcedMs',
  }
  local codec = {}

  function codec.encode(ticket)
    local encoded = struct.pack(ticket.sleepMs and SLEEPING_FORMAT or REQUIRED_FIELDS_FORMAT,
      ticket.order, ticket.joinedMs, ticket.touchedMs, ticket.idleBucket,
      ticket.lastNotifiedPosition, ticket.workspace, UINT32_TAG, ticket.sleepMs)
    if not (ticket.persona or ticket.notify or ticket.hasStream or ticket.rejoined
      or ticket.isSubscribed or ticket.lastNotifiedMs or ticket.deadlineS or ticket.arrival
      or ticket.user or ticket.pendingCancel) then
      return encoded
    end
    return encoded .. cmsgpack.pack({
      persona = ticket.persona, notify = ticket.notify, rejoined = ticket.rejoined,
      host = ticket.host, reservedMs = ticket.reservedMs, deadlineS = ticket.deadlineS,
      lapses = ticket.lapses, arrival = ticket.arrival, group = ticket.group,
      user = ticket.user, pendingCancel = ticket.pendingCancel,
      streamed = ticket.hasStream, followed = ticket.isSubscribed, toldMs = ticket.lastNotifiedMs,
      promisedMs = ticket.announcedMs,
    })
  end

  function codec.decode(encoded, key, store)
    local order, joinedMs, touchedMs, idleBucket, lastNotifiedPosition, workspace, mapOffset =
      struct.unpack(REQUIRED_FIELDS_FORMAT, encoded)
    local sleepMs
    if string.byte(encoded, mapOffset) == UINT32_TAG then
      sleepMs, mapOffset = struct.unpack('>I4', encoded, mapOffset + 1)
    end
    local ticket = {
      key = key, fleet = store.fleet, order = order, joinedMs = joinedMs, touchedMs = touchedMs,
      idleBucket = idleBucket, lastNotifiedPosition = lastNotifiedPosition, workspace = workspace,
      sleepMs = sleepMs,
    }
    if mapOffset <= #encoded then
      for storedName, value in pairs(cmsgpack.unpack(string.sub(encoded, mapOffset))) do
        ticket[FIELDS_BY_STORED_NAME[storedName] or storedName] = value
      end
    end
    return ticket
  end

  function Tickets.getStore(fleet)
    return fleet.stores[Keys.TICKETS] or Fleets.getStore(fleet, Keys.TICKETS, codec)
  end

  function Tickets.get(fleet, key)
    return HashStore.get(Tickets.getStore(fleet), key)
  end

  -- Returns the ticket, or false if it does not exist or belongs to another workspace.
  function Tickets.getForWorkspace(fleet, key, workspace)
    local ticket = Tickets.get(fleet, key)
    return ticket and ticket.workspace == workspace and ticket
  end

  -- Whether `ticket` (optional) has the subject and issuer of `user`.
  function Tickets.belongsToUser(ticket, user)
    local owner = ticket and ticket.user
    return owner and owner.subject == user.subject and owner.issuer == user.issuer
  end

  -- Fetches the tickets in one call. Returns a live map from each key to its ticket, or to false.
  function Tickets.load(fleet, keys)
    return HashStore.load(Tickets.getStore(fleet), keys)
  end

  -- Like `load`, but returns a list of the tickets that exist.
  function Tickets.getMany(fleet, keys)
    local ticketsByKey, tickets = Tickets.load(fleet, keys), {}
    for index = 1, #keys do tickets[#tickets + 1] = ticketsByKey[keys[index]] or nil end
    return tickets
  end

  function Tickets.save(ticket)
    HashStore.put(Tickets.getStore(ticket.fleet), ticket.key, ticket)
  end

  -- Restarts the ticket's idle timeout.
  function Tickets.touch(ticket)
    ticket.touchedMs = nowMs
    HashStore.putVolatile(Tickets.getStore(ticket.fleet), ticket.key)
  end

  function Tickets.delete(ticket)
    ticket.isDeleted = true
    HashStore.put(Tickets.getStore(ticket.fleet), ticket.key, false)
  end

  -- `sortKey` is the arrival number, or any integer within half of PRIORITY_SPAN from 0. Negative
  -- ones sort before every arrival, which leaves room for an order drawn at random.
  function Tickets.computeOrder(priority, sortKey)
    return (Tickets.MAX_PRIORITY - priority) * Tickets.PRIORITY_SPAN + sortKey
  end

  function Tickets.getMinOrder(priority)
    return Tickets.computeOrder(priority, Tickets.MIN_ORDER)
  end

  -- 0 for an order of the highest priority, and MAX_PRIORITY for one of the lowest.
  function Tickets.getPriorityRank(order)
    local offset = order - Tickets.MIN_ORDER
    return (offset - offset % Tickets.PRIORITY_SPAN) / Tickets.PRIORITY_SPAN
  end

  function Tickets.getPriority(ticket)
    return Tickets.MAX_PRIORITY - Tickets.getPriorityRank(ticket.order)
  end

  -- The order that the ticket would have without a draw.
  function Tickets.getArrivalOrder(ticket)
    return ticket.arrival and Tickets.computeOrder(Tickets.getPriority(ticket), ticket.arrival) or ticket.order
  end

  function Tickets.getArrivalNumber(ticket)
    return ticket.arrival or ticket.order - Tickets.getPriorityRank(ticket.order) * Tickets.PRIORITY_SPAN
  end
end
