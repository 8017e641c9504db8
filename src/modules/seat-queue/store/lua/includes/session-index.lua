--[[
  The shard's index of live sessions, for lists: a sorted set in lexicographic order, whose members
  are '<scope> <start time>-<session id>'. A session is in the scopes of its fleet, its workspace
  and its subject. The index is not per fleet, because sessions outlive their workspace's move.
]]
--- include subject-index.lua

local SessionIndex = {}

function SessionIndex.getSortKey(session)
  return string.format('%014d-%s', session.startedMs, session.id)
end

-- Returns the prefix of the narrowest scope among `subject`, `workspace` and `fleet` in `filter`.
function SessionIndex.getPrefix(filter)
  return filter.subject and SubjectIndex.getSubjectPrefix(filter.subject) or (filter.workspace or filter.fleet) .. ' '
end

function SessionIndex.setMembership(session, isMember)
  local key, sortKey = shard .. Keys.SESSION_INDEX, SessionIndex.getSortKey(session)
  local subject = session.user and session.user.subject
  for _, filter in ipairs({ { fleet = session.fleet }, { workspace = session.workspace }, subject and { subject = subject } }) do
    local member = SessionIndex.getPrefix(filter) .. sortKey
    if isMember then call('ZADD', key, 0, member) else call('ZREM', key, member) end
  end
end
