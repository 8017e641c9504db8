--[[
  Appends each finished wait or session to its workspace's stream, from which modules/usage copies
  it to SQL. A stream keeps no more rows than the history does, which bounds it while SQL is down.
]]
--- include keys.lua

local VisitLog = {}

do
  local MAX_ROWS = '100000'
  local isScheduled = {}

  -- `record` is a ticket or a session. The row is a `LoggedVisit` (see usage-scripts.ts).
  function VisitLog.append(fleet, record, outcome, endedMs)
    local workspace = record.workspace
    local row = cjson.encode({
      fleet.id, outcome, endedMs, record.joinedMs or record.startedMs,
      record.key or record.joinedMs and record.ticket or false, record.id or false, record.startedMs or false,
      record.user and record.user.subject or false, record.persona or false,
    })
    call('XADD', shard .. Keys.VISITS .. workspace, 'MAXLEN', '~', MAX_ROWS, '*', 'row', row)
    if isScheduled[workspace] then return end
    isScheduled[workspace] = true
    call('ZADD', shard .. Keys.VISIT_SCHEDULE, 'NX', redisMs, workspace)
  end
end
