--[[
  The indexes of live tickets and sessions by subject: sorted sets in lexicographic order, whose
  members are '<subject digest> <workspace> <issuer digest> <ticket key or session id>'. The
  entries of a subject, of a subject in one workspace, and of one user are each a range.

  `user` is a `SeatUser` (see seat-scripts.ts). `keyName` is SUBJECT_TICKETS or SUBJECT_SESSIONS.
]]
--- include keys.lua

local SubjectIndex = {}

do
  local function computeDigest(text) return string.sub(redis.sha1hex(text), 1, 24) end

  -- Without `workspace`, the prefix covers every workspace. It always covers every issuer.
  function SubjectIndex.getSubjectPrefix(subject, workspace)
    return computeDigest(subject) .. ' ' .. (workspace and workspace .. ' ' or '')
  end

  function SubjectIndex.getUserPrefix(user, workspace)
    local issuerDigest = user.issuer and computeDigest(user.issuer) or ''
    return SubjectIndex.getSubjectPrefix(user.subject, workspace) .. issuerDigest .. ' '
  end

  -- `record` is a ticket or a session. One without a subject is not indexed.
  local function getMember(record)
    local user = record.user
    return user and user.subject
      and SubjectIndex.getUserPrefix(user, record.workspace) .. (record.key or record.id)
  end

  function SubjectIndex.add(fleet, keyName, record)
    local member = getMember(record)
    if member then call('ZADD', fleet.keyPrefix .. keyName, 0, member) end
  end

  function SubjectIndex.remove(fleet, keyName, record)
    local member = getMember(record)
    if member then call('ZREM', fleet.keyPrefix .. keyName, member) end
  end

  -- Returns up to `limit` ticket keys or session ids, and the last one's member, which is the
  -- `afterMember` (optional) of the next call. The caller must apply their timeouts.
  function SubjectIndex.listIds(fleet, keyName, prefix, limit, afterMember)
    local members = call('ZRANGE', fleet.keyPrefix .. keyName,
      '(' .. (afterMember or prefix), '(' .. prefix .. '\255', 'BYLEX', 'LIMIT', 0, limit)
    local lastMember = members[#members]
    for index, member in ipairs(members) do members[index] = string.match(member, ' (%S+)$') end
    return members, lastMember
  end
end
