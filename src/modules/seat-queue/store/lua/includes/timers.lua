--[[
  The seat queue's timers. Each kind has its own timer set, named after the BullMQ job that fires
  it (see process-timers.lua). A timer id is a fleet id and a resource id.
]]
--- include ../../../../deadlines/lua/timer-set.lua

local Timers = {}

do
  local setsByKind = {}

  function Timers.getSet(kind)
    setsByKind[kind] = setsByKind[kind] or createTimerSet(kind)
    return setsByKind[kind]
  end
end

-- A reference to one timer. `resourceId` is nil for a kind that has one timer per fleet.
function Timers.getRef(kind, fleet, resourceId)
  return { set = Timers.getSet(kind), id = fleet.id .. ' ' .. (resourceId or '') }
end

-- Returns the fleet id and the resource id.
function Timers.parseId(timerId)
  return string.match(timerId, '^(%S+) (.*)$')
end

function Timers.scheduleAt(ref, dueMs) ref.set.scheduleAt(ref.id, dueMs) end
function Timers.scheduleNoLaterThan(ref, dueMs) ref.set.scheduleNoLaterThan(ref.id, dueMs) end
function Timers.setAnnouncedDeadline(ref, dueMs) ref.set.setAnnouncedDeadline(ref.id, dueMs) end
function Timers.cancel(ref) ref.set.cancel(ref.id) end

-- Schedules the fleet's pending tasks, so that they complete even if the calling node stops.
function Timers.scheduleFleetTasks(fleet)
  Timers.scheduleAt(Timers.getRef('fleet-tasks', fleet), nowMs)
end
