-- A sorted set of a workspace's stream subscriber ids, scored by expiry time. The key exists only
-- while there is a subscriber.
local function getSubscribersKey(workspace)
  return shard .. 'listeners:' .. workspace
end
