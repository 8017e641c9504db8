--[[
  The pod record:

    host, pool              its id; the id of its pool
    seats, personas, connect_url, ttl_s, draining    its settings, as in the API
    free, seated, reserved  seat counts
    lastHeartbeatMs         time of the last PUT
    reconcileCursor         see pod-changes.lua
    removed                 the record remains only until its sessions and reservations have ended
]]
--- include fleets.lua

local Pods = {}

do
  local codec = HashStore.createMapCodec({
    lastHeartbeatMs = 'heardMs',
    reconcileCursor = 'settleFrom',
  })

  function Pods.get(fleet, host)
    return HashStore.get(Fleets.getStore(fleet, Keys.PODS, codec), host)
  end

  function Pods.save(fleet, pod)
    HashStore.put(Fleets.getStore(fleet, Keys.PODS, codec), pod.host, pod)
  end

  function Pods.delete(fleet, pod)
    HashStore.put(Fleets.getStore(fleet, Keys.PODS, codec), pod.host, false)
  end

  -- The number of seats that may be assigned: 0 for a draining or removed pod.
  function Pods.getCapacity(pod)
    return (pod.draining or pod.removed) and 0 or pod.seats
  end

  -- Negative if the capacity was reduced below the number of seats in use.
  function Pods.getFreeSeatCount(pod)
    return Pods.getCapacity(pod) - pod.seated - pod.reserved
  end

  function Pods.supportsPersona(pod, persona)
    if not pod.personas then return true end
    for _, supportedPersona in ipairs(pod.personas) do
      if supportedPersona == persona then return true end
    end
    return false
  end
end
