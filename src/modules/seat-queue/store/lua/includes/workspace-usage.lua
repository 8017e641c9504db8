--[[
  A workspace's usage record in a fleet. `id` and `fleet` are set on load and are not stored.

    tickets, waiting        counts of its tickets; of those in a WAITING index
    sessions, reserved      seat counts
    limits                  its `WorkspaceLimits` (see workspace.entity.ts), a copy from SQL
    hasPositionSubscribers
    turn                    `state.turns` when it was last given a seat or began to wait
    firstTicket, firstOrder, oldestJoinedMs   of its waiting tickets (queue-index.lua)
    rankMember, rankTier, demand              see workspace-ranking.lua

  A workspace with no tickets, no sessions and default limits has no stored record.
]]
--- include fleets.lua
--- include work-budget.lua

-- `changed` lists the records that were saved since workspace-ranking.lua last consumed it.
-- `saved` is the set of all that this script has saved, for usage-meter.lua.
local WorkspaceUsage = { changed = {}, saved = {} }

do
  local DEFAULT_LIMITS = { revision = 0, guaranteedSeats = 0, weight = 1 }
  local CHANGE_COST = 8
  local codec = {}

  function codec.decode(encoded)
    local usage = cmsgpack.unpack(encoded)
    usage.hasPositionSubscribers = usage.wantsPositions
    return usage
  end

  function codec.encode(usage)
    return cmsgpack.pack({
      tickets = usage.tickets, waiting = usage.waiting, sessions = usage.sessions, reserved = usage.reserved,
      limits = usage.limits.revision > 0 and usage.limits or nil,
      wantsPositions = usage.hasPositionSubscribers, turn = usage.turn,
      firstTicket = usage.firstTicket, firstOrder = usage.firstOrder, oldestJoinedMs = usage.oldestJoinedMs,
      rankMember = usage.rankMember, rankTier = usage.rankTier, demand = usage.demand,
    })
  end

  function WorkspaceUsage.get(fleet, workspace)
    local usage = fleet.usages and fleet.usages[workspace]
    if usage then return usage end
    fleet.usages = fleet.usages or {}
    usage = HashStore.get(Fleets.getStore(fleet, Keys.WORKSPACE_USAGE, codec), workspace)
      or { tickets = 0, sessions = 0 }
    usage.id, usage.fleet, usage.limits = workspace, fleet, usage.limits or DEFAULT_LIMITS
    usage.waiting, usage.reserved, usage.demand = usage.waiting or 0, usage.reserved or 0, usage.demand or 0
    fleet.usages[workspace] = usage
    return usage
  end

  function WorkspaceUsage.save(usage)
    local isActive = usage.tickets + usage.sessions > 0
    if not isActive then usage.hasPositionSubscribers = nil end
    local isStored = isActive or usage.limits.revision > 0
    if isStored ~= usage.isStored then
      usage.isStored = isStored
      HashStore.put(Fleets.getStore(usage.fleet, Keys.WORKSPACE_USAGE, codec), usage.id, isStored and usage)
    end
    if usage.isChanged then return end
    usage.isChanged, WorkspaceUsage.saved[usage] = true, true
    table.insert(WorkspaceUsage.changed, usage)
    WorkBudget.spend(CHANGE_COST)
  end

  function WorkspaceUsage.incrementCounter(fleet, workspace, counter, delta)
    local usage = WorkspaceUsage.get(fleet, workspace)
    usage[counter] = usage[counter] + delta
    WorkspaceUsage.save(usage)
  end

  -- Puts the workspace behind all others that have the same share of seats.
  function WorkspaceUsage.advanceTurn(usage)
    Fleets.incrementCounter(usage.fleet, 'turns', 1)
    usage.turn = usage.fleet.state.turns
    WorkspaceUsage.save(usage)
  end

  -- Stores `limits` (optional) if they are newer than the stored ones, and returns whether it did.
  function WorkspaceUsage.updateLimits(usage, limits)
    if not limits or limits.revision <= usage.limits.revision then return false end
    usage.limits = limits
    Fleets.markDirty(usage.fleet)
    WorkspaceUsage.save(usage)
    return true
  end

  function WorkspaceUsage.deleteLimits(usage)
    usage.limits = DEFAULT_LIMITS
    WorkspaceUsage.save(usage)
  end

  function WorkspaceUsage.countHeldSeats(usage)
    return usage.sessions + usage.reserved
  end

  -- How many more seats `max_seats` allows: math.huge if it is not set.
  function WorkspaceUsage.countAllowedSeats(usage)
    return math.max(0, (usage.limits.maxSeats or math.huge) - usage.sessions - usage.reserved)
  end
end
