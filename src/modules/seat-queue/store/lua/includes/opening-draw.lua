--[[
  The random order of the tickets that join before `opens_at`. Each gets its sort key on joining, so
  the opening moves no ticket. Until then, queue-position.lua and positions.lua conceal the order.

    opensAtMs     `opens_at`, if it is set
    drawSecret    the key of the latest draw
    isRedrawing   a ticket scan is adding to the draw the tickets that were queued when it began
]]
local OpeningDraw = {}

-- Returns a negative sort key: a keyed pseudorandom permutation (a Feistel network on 38 bits) of
-- the arrival number. Unlike independent random numbers, two tickets' sort keys are never equal.
function OpeningDraw.computeSortKey(fleet, arrivalNumber)
  local HALF_RANGE, ROUND_COUNT = 2 ^ 19, 4
  local left, right = math.floor(arrivalNumber / HALF_RANGE), arrivalNumber % HALF_RANGE
  for round = 1, ROUND_COUNT do
    local digest = redis.sha1hex(fleet.state.drawSecret .. struct.pack('>BI3', round, right))
    left, right = right, (left + tonumber(string.sub(digest, 1, 5), 16)) % HALF_RANGE
  end
  return -1 - (left * HALF_RANGE + right)
end
