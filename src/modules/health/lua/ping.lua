-- Returns true. Unlike PING, it reaches the master that holds this shard.
return true
