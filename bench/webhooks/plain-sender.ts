// The conventional webhook sender: one BullMQ job per webhook and, with `log=true`, one log row.
// Its Redis and SQLite are configured like Anteroom's.
import { join } from 'node:path';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import Sqlite from 'libsql';
import { EmbeddedRedis } from '../../src/bootstrap/embedded/embedded-redis.js';
import { createEventBody, postSigned, serveRequests } from './baseline-server.js';

const BATCH_SIZE = 200;

type Webhook = { url: string; body: string; isLogged: boolean };

const directory = process.argv[2] as string;
const redis = new EmbeddedRedis(directory);
await redis.start();
const connection = new Redis({ path: redis.socketPath, maxRetriesPerRequest: null });

const log = new Sqlite(join(directory, 'log.sqlite'));
log.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
  CREATE TABLE log (id text PRIMARY KEY, body text, status integer)`);
const insert = log.prepare('INSERT INTO log VALUES (?, ?, ?)');

const queue = new Queue<Webhook>('webhooks', { connection });
const worker = new Worker<Webhook>(
  'webhooks',
  async ({ id, data }) => {
    const status = await postSigned(data.url, data.body);
    if (data.isLogged) insert.run(id, data.body, status);
  },
  { connection, concurrency: 64, removeOnComplete: { count: 0 } },
);

process.on('SIGTERM', () => {
  void worker
    .close()
    .then(() => redis.stop())
    .then(() => process.exit());
});

serveRequests(async (query) => {
  const webhook = { url: query.get('url') as string, isLogged: query.get('log') === 'true' };
  for (
    let remainingCount = Number(query.get('count'));
    remainingCount > 0;
    remainingCount -= BATCH_SIZE
  ) {
    await queue.addBulk(
      Array.from({ length: Math.min(remainingCount, BATCH_SIZE) }, () => ({
        name: 'webhook',
        data: { ...webhook, body: createEventBody('queue.dropped') },
      })),
    );
  }
});
