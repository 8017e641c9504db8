import { once } from 'node:events';
import { StartupError } from '../../common/errors/startup-error.js';
import { withTimeout } from '../../common/with-timeout.js';
import type { RedisAddress } from '../config/config.js';
import { createConnection } from './connect.js';
import { isOutageReply } from './redis.service.js';
import { COMMAND_TIMEOUT_MS } from './script-deadlines.js';
import { SHARDS } from './shards.js';

/** Like every script, it has a shebang, which needs Redis 7. */
const PROBE_SCRIPT = "#!lua flags=allow-oom\nreturn redis.call('EXISTS', KEYS[1])";

const CAUSES: [reply: RegExp, cause: string][] = [
  [/Error compiling script/, 'it is older than Redis 7.0'],
  [/^MOVED|Hash slot not served/, 'it is a node of a cluster, which needs REDIS_CLUSTER_URLS'],
  [/cluster support disabled/, 'it is not a cluster, and needs REDIS_URL'],
  [/^(WRONGPASS|NOAUTH)/, 'the user or the password is wrong or missing'],
  [/^NOPERM/, 'its user needs the ACL rules ~anteroom:* &anteroom:* +@all -@dangerous'],
];

/**
 * Throws `StartupError` if Redis responds, but cannot run Anteroom's scripts. An outage does not
 * stop the start: routes return 503 until it ends.
 */
export async function verifyRedis(address: RedisAddress): Promise<void> {
  const client = createConnection(address, { enableReadyCheck: false });
  client.on('error', () => undefined);
  async function runProbe(): Promise<void> {
    await once(client, 'ready');
    for (const shard of SHARDS) await client.eval(PROBE_SCRIPT, 1, shard);
  }
  try {
    await withTimeout(COMMAND_TIMEOUT_MS, runProbe(), () => undefined);
  } catch (error) {
    const reply = (error as { lastNodeError?: Error }).lastNodeError ?? (error as Error);
    const isCluster = 'clusterUrls' in address;
    const cause = CAUSES.find(([pattern]) => pattern.test(reply.message))?.[1];
    if (reply.name !== 'ReplyError' || (isOutageReply(reply) && (isCluster || !cause))) return;
    throw new StartupError(
      `The Redis at ${isCluster ? 'REDIS_CLUSTER_URLS' : 'REDIS_URL'} cannot be used: ` +
        `${cause ?? 'it rejected a script'}. It replied: ${reply.message}`,
    );
  } finally {
    client.disconnect();
  }
}
