--[[
  Applies a pod's `sessions` list to one batch of its sessions, and reads the next batch.

  Input:  fleet, revision, host, listedIds and unlistedIds (of the previous batch; may be empty),
          cursor (for ZSCAN; absent after the last batch)
  Result: activeIds (the listed ones that are active), nextIds, nextCursor (absent after the last
          batch); or outcome stale_revision
  Events: those of end-session.lua, for an expired session
  Keys:   all key groups; timers; outbox
]]
--- include ../includes/sessions.lua

local BATCH_SIZE = 200

local fleet = Fleets.get(input.fleet, input.revision)
if not fleet then return { outcome = 'stale_revision' } end

local result = { activeIds = {}, nextIds = {} }
for _, id in ipairs(input.listedIds) do
  local session = Sessions.getActiveSession(id)
  if session then
    session.lastHeartbeatMs, session.unlistedSinceMs = nowMs, nil
    Sessions.save(fleet, session)
    table.insert(result.activeIds, id)
  end
end
for _, id in ipairs(input.unlistedIds) do
  local session = Sessions.getActiveSession(id)
  if session and not session.unlistedSinceMs then
    session.unlistedSinceMs = nowMs
    Sessions.save(fleet, session)
  end
end

if not input.cursor then return result end
local cursor, entries =
  unpack(call('ZSCAN', fleet.keyPrefix .. Keys.POD_SESSIONS .. input.host, input.cursor, 'COUNT', BATCH_SIZE))
for index = 1, #entries, 2 do table.insert(result.nextIds, entries[index]) end
result.nextCursor = cursor ~= '0' and cursor or nil
return result
