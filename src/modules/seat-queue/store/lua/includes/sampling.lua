-- Deterministic samples of sorted sets, at a cost that does not depend on their sizes.
local Sampling = {}

-- Returns about `sampleSize` members of the sorted sets (`name` and `score`), evenly spaced by rank
-- in each and ordered by score, and the sets' total size.
function Sampling.sampleMembers(keys, sampleSize)
  local sizes, totalSize, members = {}, 0, {}
  for index, key in ipairs(keys) do
    sizes[index] = call('ZCARD', key)
    totalSize = totalSize + sizes[index]
  end
  local function appendRange(key, startRank, stopRank)
    local entries = call('ZRANGE', key, startRank, stopRank, 'WITHSCORES')
    for index = 1, #entries, 2 do
      members[#members + 1] = { name = entries[index], score = tonumber(entries[index + 1]) }
    end
  end
  for index, size in ipairs(sizes) do
    if totalSize > sampleSize then
      local sampleCount = math.ceil(size * sampleSize / totalSize)
      for sampleIndex = 0, sampleCount - 1 do
        local fraction = sampleCount > 1 and sampleIndex / (sampleCount - 1) or 0.5
        local rank = math.floor(fraction * (size - 1) + 0.5)
        appendRange(keys[index], rank, rank)
      end
    elseif size > 0 then
      appendRange(keys[index], 0, -1)
    end
  end
  if #keys > 1 then table.sort(members, function(left, right) return left.score < right.score end) end
  return members, totalSize
end
