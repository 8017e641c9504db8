--[[
  Reads one page of pods.

  Input:  fleet, revision, from (the start for ZRANGE BYLEX), limit, isReversed
  Result: pods, sorted by host; or outcome stale_revision
  Events: none
  Keys:   reads FLEETS, POD_HOSTS and PODS
]]
--- include ../includes/pods.lua

local fleet = Fleets.get(input.fleet, input.revision)
if not fleet then return { outcome = 'stale_revision' } end

local pods = {}
local hostsKey = fleet.keyPrefix .. Keys.POD_HOSTS
local hosts = input.isReversed
  and call('ZRANGE', hostsKey, input.from, '-', 'BYLEX', 'REV', 'LIMIT', 0, input.limit)
  or call('ZRANGE', hostsKey, input.from, '+', 'BYLEX', 'LIMIT', 0, input.limit)
for index, host in ipairs(hosts) do pods[index] = Pods.get(fleet, host) end
return { pods = pods }
