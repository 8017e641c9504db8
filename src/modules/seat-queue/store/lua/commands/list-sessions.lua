--[[
  Reads one batch of the shard's live sessions, oldest first.

  Input:  fleet, workspace, subject (at least one); after (a sort key, or ''), limit
  Result: sessions, each with its sortKey; next: the `after` of the next batch, if there is one
  Events: those of end-session.lua, if a session has expired
  Keys:   SESSION_INDEX, SESSIONS; those of end-session.lua, if a session has expired
]]
--- include ../includes/sessions.lua

local prefix, sessions, sortKey = SessionIndex.getPrefix(input), {}, nil
local members = call('ZRANGE', shard .. Keys.SESSION_INDEX,
  '(' .. prefix .. input.after, '(' .. prefix .. '\255', 'BYLEX', 'LIMIT', 0, input.limit)
for _, member in ipairs(members) do
  sortKey = string.sub(member, #prefix + 1)
  local session = Sessions.getActiveSession(string.match(sortKey, '%-(.+)'))
  if session and session.fleet == (input.fleet or session.fleet)
    and session.workspace == (input.workspace or session.workspace) then
    sessions[#sessions + 1] = { sortKey = sortKey, session = session }
  end
end
return { sessions = sessions, next = #members == input.limit and sortKey or nil }
