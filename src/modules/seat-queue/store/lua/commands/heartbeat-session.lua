--[[
  Restarts a session's idle timeout, and revokes a deferred end.

  Input:  session, owner (a workspace id or a fleet id)
  Result: the session, or false if it is not active or does not belong to the owner
  Events: those of end-session.lua, if the session has expired
  Keys:   FLEETS, SESSIONS; timers; those of end-session.lua, if the session has expired
]]
--- include ../includes/sessions.lua

local session, fleet = Sessions.getForOwner(input.session, input.owner)
if not session then return false end

Sessions.recordHeartbeat(fleet, session)
return session
