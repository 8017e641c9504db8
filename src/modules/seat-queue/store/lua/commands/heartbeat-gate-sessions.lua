--[[
  Restarts the idle timeouts of a batch of gate sessions.

  Input:  heartbeats: each has session, and idleS (the gate's current `session_idle_s`)
  Result: endedIds: those of the sessions that are not active
  Events: those of end-session.lua, for an expired session
  Keys:   FLEETS, SESSIONS; timers; those of end-session.lua, for an expired session
]]
--- include ../includes/sessions.lua

-- Rounded up, so that the many requests of one page load cost one write.
local heartbeatMs = math.ceil(nowMs / 1000) * 1000
local endedIds = {}
for _, heartbeat in ipairs(input.heartbeats) do
  local session, fleet = Sessions.getActiveSession(heartbeat.session)
  if session then
    Sessions.recordHeartbeat(fleet, session, heartbeat.idleS, heartbeatMs)
  else
    table.insert(endedIds, heartbeat.session)
  end
end
return { endedIds = endedIds }
