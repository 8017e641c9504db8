--[[
  One codec per stored record. Each maps the field names that the code uses to the stored names,
  which must not change. A field that is not listed is stored under its own name.
]]
local Codecs = {}

do
  local function renameField(record, from, to)
    record[to], record[from] = record[from], nil
  end

  -- `forEachField(record, visit)` calls `visit(table, codeName, storedName)` for each mapped field.
  local function createCodec(serialize, deserialize, forEachField)
    local function toCodeName(record, codeName, storedName)
      renameField(record, storedName, codeName)
    end
    return {
      decode = function(serialized)
        local record = deserialize(serialized)
        forEachField(record, toCodeName)
        return record
      end,
      -- Renames in place and then restores the names, which avoids copying the record.
      encode = function(record)
        forEachField(record, renameField)
        local serialized = serialize(record)
        forEachField(record, toCodeName)
        return serialized
      end,
    }
  end

  Codecs.queueState = createCodec(cjson.encode, cjson.decode, function(state, visit)
    visit(state, 'intervalMs', 'gapMs')
    visit(state, 'intervalsMs', 'gapsMs')
  end)

  Codecs.entry = createCodec(cjson.encode, cjson.decode, function(entry, visit)
    visit(entry, 'requestedMs', 'askedMs')
  end)

  Codecs.positionLog = createCodec(cmsgpack.pack, cmsgpack.unpack, function(log, visit)
    visit(log, 'sweepSerial', 'upTo')
    for _, move in ipairs(log.list) do
      visit(move, 'affectedCount', 'passed')
      visit(move, 'intervalMs', 'paceMs')
    end
  end)
end
