-- Calls `command` with `values` in chunks of 1,000, because `unpack` fails at about 8,000 values.
local function callInChunks(command, key, values)
  for startIndex = 1, #values, 1000 do
    call(command, key, unpack(values, startIndex, math.min(startIndex + 999, #values)))
  end
end
