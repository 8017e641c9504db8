--[[
  The names of the seat queue's Redis keys, in the groups that command headers refer to. The
  strings are stored: changing one requires a migration. Timer and outbox keys belong to their
  own modules.

  FLEETS, SESSIONS, SESSION_INDEX and the usage and visit keys follow the shard's prefix. All others
  follow `fleet.keyPrefix`, which is `<shard><fleet id>:`. These are constants rather than functions
  because Redis recreates a script's functions on every call.
]]
local Keys = {
  -- Fleet keys
  FLEETS = 'fleet-states', -- hash: fleet id -> fleet state (fleets.lua)
  WORKSPACE_USAGE = 'tallies', -- hash: workspace id -> usage record (workspace-usage.lua)
  ADMITTED_COUNTS = 'admitted', -- sorted set: `admittedCount` at the start of a second, by that second

  -- Ticket keys
  TICKETS = 'tickets', -- hash: ticket key -> ticket record (tickets.lua)
  WORKSPACE_QUEUE = 'queue:', -- .. workspace id .. ':', then WAITING, RESERVED or PERSONA_HEADS
  WAITING = 'waiting:', -- .. index name; sorted set: tickets without a reservation, by order
  RESERVED = 'held:', -- .. index name; sorted set: tickets with a reservation, by order
  PERSONA_HEADS = 'heads', -- sorted set: personas, by the order of their first waiting ticket
  NO_PERSONA_INDEX = 'plain', -- index name: tickets without a persona
  ANY_PERSONA_INDEX = 'named', -- index name: tickets with a persona
  PERSONA_INDEX = 'persona:', -- .. persona; index name: tickets with that persona
  GROUP_INDEX = 'group:', -- .. group id; index name: tickets with a persona of that group
  DRAWN_INDEX = 'drawn', -- index name: tickets with a random sort key, by priority and arrival
  WAITING_PERSONAS = 'personas', -- sorted set: personas, by their count of waiting tickets
  IDLE_BUCKET = 'idle:', -- .. bucket; list: tickets to check for an idle timeout
  SUBJECT_TICKETS = 'subject-tickets', -- sorted set: tickets, by subject (subject-index.lua)
  CANCELLED_TICKET = 'cancelled:', -- .. workspace id:ticket key; string: tombstone (cancellations.lua)

  -- Ranking keys (workspace-ranking.lua)
  WAITING_WORKSPACES = 'workspaces', -- sorted set: ids of workspaces with waiters, lexicographic
  OLDEST_WAITS = 'oldest', -- sorted set: the same ids, by `oldestJoinedMs`
  RANKING = 'ranking', -- sorted set: workspaces that can be given a seat
  PERSONA_RANKING = 'ranking:', -- .. persona; sorted set: those that wait for that persona

  -- Position keys
  WATCHED_TICKETS = 'listening', -- sorted set: subscribed tickets, by order
  THROTTLED_TICKETS = 'resting', -- sorted set: subscribed tickets, by the end of their throttle

  -- Pod keys
  PODS = 'pods', -- hash: host -> pod record (pods.lua)
  POD_HOSTS = 'hosts', -- sorted set: hosts, in lexicographic order
  POD_RESERVATIONS = 'reservations:', -- .. host; sorted set: reserved tickets, by order
  PENDING_PODS = 'unsettled', -- set: hosts whose reconciliation is incomplete
  POOLS = 'pools', -- hash: pool id -> pool record (pools.lua)
  FREE_PODS = 'free:', -- .. pool id; sorted set: hosts, by their count of free seats
  PERSONA_POOLS = 'pools:persona:', -- .. persona; sorted set: its pool ids, by their persona count
  FREE_POOLS = 'pools:free:', -- .. persona; sorted set: those of them that have a free seat
  FREE_PERSONAS = 'personas:free', -- set: personas that have a FREE_POOLS key
  SERVED_PERSONAS = 'personas:served', -- set: personas that a pod with capacity lists
  PERSONA_SLOTS = 'personas:slots', -- string: see persona-graph.lua
  SHARED_SEATS = 'personas:shared', -- hash: persona -> row (persona-graph.lua)
  PERSONA_GROUPS = 'personas:groups', -- hash: persona -> group id
  PERSONA_POD_COUNTS = 'named', -- hash: persona -> count of pods that list it
  PERSONA_ROUTES = 'routes', -- hash: persona -> cached route (queue-position.lua)

  -- Session keys
  SESSIONS = 'sessions', -- hash: session id -> session record (sessions.lua)
  SESSION_INDEX = 'session-index', -- sorted set: sessions, by scope and start (session-index.lua)
  POD_SESSIONS = 'sessions:', -- .. host; sorted set: session ids, by start time
  CLAIMS = 'claims', -- hash: '<ticket key>' and '<ticket key> <credential id>' -> session id
  SUBJECT_SESSIONS = 'subject-sessions', -- sorted set: sessions, by subject (subject-index.lua)

  -- History keys
  HISTORY = 'history:', -- .. list name; list: JSON samples, newest first (history.lua)
  ACTIVE_SESSIONS = 'holders:', -- .. pool id, or '' for all; sorted set: '<id> <host>', by start

  -- Usage keys (usage-meter.lua)
  USAGE_METERS = 'usage:meters', -- hash: meter id -> meter
  USAGE_BUCKETS = 'usage:buckets:', -- .. meter id; sorted set: buckets of past minutes, by minute
  USAGE_SCHEDULE = 'usage:schedule', -- sorted set: meter ids, by the time of their next reading

  -- Visit keys (visit-log.lua)
  VISITS = 'visits:', -- .. workspace id; stream: finished waits and sessions that SQL may lack
  VISIT_SCHEDULE = 'visit-schedule', -- sorted set: those workspace ids, by their next reading

  -- Pub/sub channel: space-separated keys of changed tickets that have a status stream
  TICKET_CHANNEL = 'anteroom:tickets',
}
