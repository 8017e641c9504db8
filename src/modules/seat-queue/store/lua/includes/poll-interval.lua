--[[
  Grants a ticket the longest interval that its client may sleep. The node chooses `retry_after`
  within that grant, once it has the estimate (see poll-interval.service.ts). `ticket.sleepMs`
  extends the idle timeout (expiry-rules.lua) and the claim deadline (reservations.lua).
]]
--- include ../../../../deadlines/lua/uptime.lua
--- include tickets.lua

local PollInterval = {}

do
  -- With at most this many waiting tickets in the fleet, every interval is `retry_after_s`.
  local MAX_SHORT_QUEUE_LENGTH = 1000
  local limitsByJson = {}
  local PLAIN_COUNT, PERSONA_COUNT = Keys.WAITING .. Keys.NO_PERSONA_INDEX, Keys.WAITING .. Keys.ANY_PERSONA_INDEX

  -- Sets `queuePosition.maxIntervalS` in a long queue. `limitsJson` (optional) is described at
  -- `Poll` in seat-scripts.ts. Returns true if the ticket's idle deadline may have moved earlier.
  function PollInterval.grant(ticket, queuePosition, limitsJson)
    local state, settings, sleepMs = ticket.fleet.state, ticket.fleet.settings, 0
    if not ticket.host and state[PLAIN_COUNT] + state[PERSONA_COUNT] > MAX_SHORT_QUEUE_LENGTH then
      local intervalS = settings.max_retry_after_s
      local positionLimits = limitsJson and (limitsByJson[limitsJson] or cjson.decode(limitsJson))
      if positionLimits then limitsByJson[limitsJson] = positionLimits end
      for index = 1, positionLimits and #positionLimits or 0 do
        if queuePosition.position <= positionLimits[index] then
          intervalS = math.min(intervalS, settings.retry_after_s * 2 ^ (index - 1))
          break
        end
      end
      queuePosition.maxIntervalS = intervalS
      if intervalS > settings.retry_after_s then sleepMs = intervalS * 1000 end
    end

    local previousSleepMs = ticket.sleepMs or 0
    if sleepMs == previousSleepMs then return false end
    -- A Redis restart reverts a touch, so a longer sleep is written durably. A shorter one may revert.
    if sleepMs > previousSleepMs then
      ticket.sleepMs = sleepMs
      Tickets.save(ticket)
      return false
    end
    -- Another client of this ticket may still be sleeping on the previous grant.
    local remainingMs = math.min(previousSleepMs, Uptime.getIdleDeadlineMs(ticket.touchedMs, 0) + previousSleepMs - nowMs)
    sleepMs = math.max(sleepMs, remainingMs)
    ticket.sleepMs = sleepMs > 0 and sleepMs or nil
    return true
  end
end
