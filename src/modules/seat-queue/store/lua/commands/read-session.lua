--[[
  Reads an active session.

  Input:  session, owner (a workspace id or a fleet id)
  Result: the session, or false if it is not active or does not belong to the owner
  Events: those of end-session.lua, if the session has expired
  Keys:   FLEETS, SESSIONS; those of end-session.lua, if the session has expired
]]
--- include ../includes/sessions.lua

return Sessions.getForOwner(input.session, input.owner) or false
