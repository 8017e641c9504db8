--[[
  Ends a deleted workspace's sessions among one batch of the shard's, and reassigns their seats.

  Input:  fleet, workspace, cursor (for HSCAN; '0' at first)
  Result: the next cursor, which is '0' at the end
  Events: session.ended; queue.claimable and queue.dropped from reassigning seats
  Keys:   all key groups; timers; outbox
]]
--- include ../includes/sessions.lua

local fleet = Fleets.get(input.fleet)
if not fleet or WorkspaceUsage.get(fleet, input.workspace).sessions == 0 then return '0' end

local cursor, entries = unpack(call('HSCAN', shard .. Keys.SESSIONS, input.cursor, 'COUNT', 100))
for index = 1, #entries, 2 do
  local session = Sessions.get(entries[index])
  if session and session.fleet == fleet.id and session.workspace == input.workspace then
    -- The reason with which the estimator counts a session as interrupted instead of finished.
    Sessions.endSession(fleet, session, 'pod_lost')
  end
end
return cursor
