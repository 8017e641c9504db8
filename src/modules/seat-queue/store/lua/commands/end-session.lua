--[[
  Ends a session and reassigns its seat.

  Input:  session, owner (a workspace id or a fleet id), defer (see `EndDeferral`)
  Result: whether the session was active and belonged to the owner
  Events: session.ended; queue.claimable and queue.dropped from reassigning the seat
  Keys:   all key groups; timers; outbox
]]
--- include ../includes/sessions.lua

local session, fleet = Sessions.getForOwner(input.session, input.owner)
if not session then return false end

local isShared = session.user and session.user.isShared
if input.defer == 'false' or input.defer == 'if_shared' and not isShared then
  Sessions.endSession(fleet, session, 'released')
  return true
end

if isShared then
  -- Another client's next heartbeat may be later than the delay, so the idle timeout decides.
  session.lastHeartbeatMs = session.lastHeartbeatMs or nowMs
else
  session.endRequestedMs = session.endRequestedMs or nowMs
end
Sessions.save(fleet, session)
return true
