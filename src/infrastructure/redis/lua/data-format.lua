--[[
  The format version of a shard's data. A shard that has recorded uptime without a version is in
  format 1. An empty shard is in the current format.
]]
local DataFormat = { CURRENT_VERSION = 2, key = shard .. 'format' }

-- Returns the version, and whether it is stored.
function DataFormat.getVersion()
  local storedVersion = tonumber(call('GET', DataFormat.key))
  if storedVersion then return storedVersion, true end
  return call('HEXISTS', shard .. 'uptime', 'tickedMs') == 1 and 1 or DataFormat.CURRENT_VERSION, false
end

-- Returns whether the shard is in the current format, and stores the version of an empty one.
function DataFormat.ensureCurrent()
  local version, isStored = DataFormat.getVersion()
  if version ~= DataFormat.CURRENT_VERSION then return false end
  if not isStored then call('SET', DataFormat.key, version) end
  return true
end
