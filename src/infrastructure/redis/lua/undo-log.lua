--[[
  Redis keeps the writes of a script that fails. `UndoLog.call` is `redis.call`, but records how to
  revert each write, so that `UndoLog.rollBack` can make a failed script have no effect. A write
  command must have a kind below; script-rollback.spec.ts checks that for every script.
]]
local UndoLog = { isRecording = true }

do
  local call = redis.call
  local KINDS_BY_COMMAND = {
    HSET = 'hash', HSETNX = 'hash', HINCRBY = 'hash', HDEL = 'hash', SADD = 'set', SREM = 'set',
    ZADD = 'zset', ZINCRBY = 'zset', ZREM = 'zset',
    ZREMRANGEBYSCORE = 'range', ZREMRANGEBYRANK = 'range', LTRIM = 'range',
    SET = 'string', INCRBY = 'string', GETDEL = 'string', PEXPIRE = 'expiry',
    DEL = 'keys', UNLINK = 'keys', RENAME = 'keys', COPY = 'keys',
    SETBIT = 'reply', LPUSH = 'reply', RPUSH = 'reply', LPOP = 'reply', XADD = 'reply',
  }
  -- Commands, to be run in reverse order. Deleted keys are renamed, and unlinked by `commit`.
  local undoCommands, renamedKeys = {}, {}

  local function record(...) undoCommands[#undoCommands + 1] = { ... } end

  -- One function, because Redis creates each function of a script anew on every call.
  local function callAndRecord(kind, command, key, ...)
    -- Most ZADDs insert one new member, which needs no read of a previous score.
    local score, member, excessArgument = ...
    if command == 'ZADD' and not excessArgument and call('ZADD', key, 'NX', score, member) == 1 then
      undoCommands[#undoCommands + 1] = { 'ZREM', key, member }
      return 1
    end

    local args = command ~= 'XADD' and { ... }
    if kind == 'hash' or kind == 'zset' or kind == 'set' then
      local members, firstIndex = args, 1
      if command == 'ZADD' or command == 'ZINCRBY' then
        -- Options such as LT precede the first score.
        while not tonumber(args[firstIndex]) do firstIndex = firstIndex + 1 end
        firstIndex = firstIndex + 1
      end
      if kind ~= 'set' and command ~= 'HDEL' and command ~= 'ZREM' then
        members = {}
        for index = firstIndex, #args, 2 do members[#members + 1] = args[index] end
      end
      local readCommand = kind == 'hash' and 'HMGET' or kind == 'zset' and 'ZMSCORE' or 'SMISMEMBER'
      local values = call(readCommand, key, unpack(members))
      undoCommands[#undoCommands + 1] = { kind = kind, key = key, members = members, values = values }
    elseif command == 'LTRIM' then
      assert(args[1] == 0 and args[2] >= 0, 'UndoLog supports only LTRIM key 0 <index from 0>')
      local tail = call('LRANGE', key, args[2] + 1, -1)
      for index = #tail, 1, -1 do record('RPUSH', key, tail[index]) end
    elseif kind == 'range' then
      local readCommand = command == 'ZREMRANGEBYSCORE' and 'ZRANGEBYSCORE' or 'ZRANGE'
      local entries = call(readCommand, key, args[1], args[2], 'WITHSCORES')
      for index = 1, #entries, 2 do record('ZADD', key, entries[index + 1], entries[index]) end
    elseif kind == 'string' or kind == 'expiry' then
      local expiresMs = call('PEXPIRETIME', key)
      if expiresMs > 0 then record('PEXPIREAT', key, expiresMs) else record('PERSIST', key) end
      if kind == 'string' then
        local value = redis.pcall('GET', key)
        -- An error reply: SET is replacing a key of another type.
        if type(value) == 'table' and command == 'SET' then UndoLog.call('UNLINK', key) end
        if type(value) == 'string' then record('SET', key, value) end
        if not value or (type(value) == 'table' and command == 'SET') then record('UNLINK', key) end
      end
    elseif command == 'DEL' or command == 'UNLINK' then
      local deletedCount = 0
      for _, deletedKey in ipairs({ key, ... }) do
        if call('EXISTS', deletedKey) == 1 then
          local renamedKey = KEYS[1] .. 'undo:' .. #renamedKeys
          call('RENAME', deletedKey, renamedKey)
          record('RENAME', renamedKey, deletedKey)
          renamedKeys[#renamedKeys + 1], deletedCount = renamedKey, deletedCount + 1
        end
      end
      return deletedCount
    elseif command == 'RENAME' or (command == 'COPY' and args[2] == 'REPLACE') then
      if call('EXISTS', key) == 1 then UndoLog.call('UNLINK', args[1]) end
    end

    local reply = call(command, key, ...)
    if command == 'SETBIT' then record('SETBIT', key, args[1], reply)
    elseif command == 'LPUSH' then record('LPOP', key, #args)
    elseif command == 'RPUSH' then record('RPOP', key, #args)
    elseif command == 'XADD' then record('XDEL', key, reply)
    elseif command == 'RENAME' then record('RENAME', args[1], key)
    elseif command == 'COPY' and reply == 1 then record('UNLINK', args[1])
    elseif command == 'LPOP' and reply then
      undoCommands[#undoCommands + 1] = { key = key, poppedValues = args[1] and reply or { reply } }
    end
    return reply
  end

  function UndoLog.call(command, ...)
    local kind = KINDS_BY_COMMAND[command]
    if kind and UndoLog.isRecording then return callAndRecord(kind, command, ...) end
    return call(command, ...)
  end

  function UndoLog.commit()
    for _, key in ipairs(renamedKeys) do call('UNLINK', key) end
  end

  function UndoLog.rollBack()
    UndoLog.isRecording = false
    for undoIndex = #undoCommands, 1, -1 do
      local undo = undoCommands[undoIndex]
      if undo[1] then call(unpack(undo)) end
      for index = undo.poppedValues and #undo.poppedValues or 0, 1, -1 do
        call('LPUSH', undo.key, undo.poppedValues[index])
      end
      for index, member in ipairs(undo.members or {}) do
        local key, value = undo.key, undo.values[index]
        if undo.kind == 'set' then call(value == 1 and 'SADD' or 'SREM', key, member)
        elseif not value then call(undo.kind == 'hash' and 'HDEL' or 'ZREM', key, member)
        elseif undo.kind == 'hash' then call('HSET', key, member, value)
        else call('ZADD', key, value, member)
        end
      end
    end
  end
end
