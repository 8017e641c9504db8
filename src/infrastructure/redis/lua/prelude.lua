--[[
  Runs before every script. A script reads `input` and returns a value; both are encoded as JSON.
  A JSON null decodes to cjson.null, which is truthy, so callers omit absent fields.
  cjson and `..` keep 14 significant digits of a number.

  KEYS[1]  the shard's key prefix
  ARGV     1: input; 2: pinned time (tests only); 3: script deadline; 4: the node's `GraceFlag`
]]
--- include undo-log.lua

local shard = KEYS[1]
local input = cjson.decode(ARGV[1])
local call = UndoLog.call

local redisMs
do
  local time = call('TIME')
  redisMs = time[1] * 1000 + math.floor(time[2] / 1000)
end
-- Past its deadline the caller has timed out and may have returned 503. See script-deadlines.ts.
if redisMs > (tonumber(ARGV[3]) or redisMs) then return { redisMs } end

local nowMs = tonumber(ARGV[2]) or redisMs
local graceFlag = ARGV[4]

-- Calls `write(...)`, whose writes reach replicas but not the append-only file, and so cost no
-- fsync. Only for data that may revert to an earlier value when Redis restarts (see uptime.lua).
-- They are not rolled back.
local function writeVolatile(write, ...)
  redis.set_repl(redis.REPL_REPLICA)
  UndoLog.isRecording = false
  write(...)
  UndoLog.isRecording = true
  redis.set_repl(redis.REPL_ALL)
end

local deferredWrites = {}

-- Registers `write` to run once after the script's body, in reverse order of registration.
local function deferWrite(write)
  deferredWrites[#deferredWrites + 1] = write
end

-- Runs `main` and the deferred writes. After an error it reverts every write, and passes the error
-- message through `UndoLog.afterRollback`, if the script has set that function.
local function runAtomically(main)
  local isSuccess, result = pcall(function()
    local output = main()
    for index = #deferredWrites, 1, -1 do deferredWrites[index]() end
    return cjson.encode(output)
  end)
  if isSuccess then
    UndoLog.commit()
    return { redisMs, result }
  end
  redis.set_repl(redis.REPL_ALL)
  UndoLog.rollBack()
  local message = type(result) == 'table' and result.err or tostring(result)
  return { err = UndoLog.afterRollback and UndoLog.afterRollback(message) or message }
end
