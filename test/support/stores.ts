import type { Redis } from 'ioredis';

/** Runs one SQL statement, and returns its rows. */
export type Query = (sql: string) => Promise<Record<string, unknown>[]>;

/** Every row of every table, by table. */
export async function readTables(query: Query, isPostgres: boolean) {
  const tables = await query(
    isPostgres
      ? `SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'`
      : `SELECT name FROM sqlite_master WHERE type = 'table'`,
  );
  const rows: Record<string, unknown[]> = {};
  for (const { name } of tables) rows[String(name)] = await query(`SELECT * FROM "${name}"`);
  return rows;
}

const READ_COMMANDS: Record<string, string[]> = {
  string: ['GET'],
  hash: ['HKEYS'],
  set: ['SMEMBERS'],
  list: ['LRANGE', '0', '-1'],
  zset: ['ZRANGE', '0', '-1'],
  stream: ['XRANGE', '-', '+'],
};

/** How many members each key has. A string has one. */
export async function getKeySizes(redis: Redis) {
  const sizes: Record<string, number> = {};
  for (const key of await redis.keys('*')) {
    const [command, ...args] = READ_COMMANDS[await redis.type(key)] ?? [];
    if (command) sizes[key] = [await redis.call(command, key, ...args)].flat().length;
  }
  return sizes;
}

const READ_QUEUE_STATE_SCRIPT = `
local contents = {}
for _, key in ipairs(redis.call('KEYS', 'anteroom:{??}:*')) do
  local type = redis.call('TYPE', key).ok
  local value = type == 'string' and redis.call('GET', key)
  if type == 'stream' then value = redis.call('XINFO', 'STREAM', key)[8] end
  if not (value and value:find('^[{%d]')) then value = redis.sha1hex(redis.call('DUMP', key)) end
  local isTransient = redis.call('PTTL', key) ~= -1 or key:find(':uptime$') or key:find(':settled:')
  if not isTransient then contents[key] = value end
end
return cjson.encode(contents)`;

/**
 * Reads the queues' Redis state and each outbox's last event id, without keys that change over
 * time.
 */
export async function readQueueState(redis: Redis) {
  // Lua writes a table's fields in unspecified order, so JSON is parsed before comparison.
  return JSON.parse((await redis.eval(READ_QUEUE_STATE_SCRIPT, 0)) as string, (_key, value) =>
    typeof value === 'string' && value.startsWith('{"') ? JSON.parse(value) : value,
  );
}
