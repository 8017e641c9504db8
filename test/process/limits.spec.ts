// The server's heap limit is far below the volume of data that it is sent.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect } from 'node:net';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { type Reply, getErrorSummary } from '../support/api.js';
import { createTestEnvironment } from '../support/environment.js';
import { createFleet, type Fleet, runConcurrently, SESSIONS_PATH } from '../support/fleet.js';
import { type ServerProcess, startProcess } from '../support/process.js';
import { waitUntil } from '../support/wait-until.js';
import { createQueue } from '../support/walk-in.js';

const HEAP_MB = 128;
const CLIENT_COUNT = 32;
/** The most that each client sends, which is far more than the kernel's socket buffers hold. */
const MAX_SENT_BYTES = 256 * 2 ** 20;
const FILLER = 'x'.repeat(60_000);

const env = await createTestEnvironment();
let server: ServerProcess;
let fleet: Fleet;
beforeAll(async () => {
  server = await startProcess(env, { nodeArgs: [`--max-old-space-size=${HEAP_MB}`] });
  fleet = await createFleet(server.admin, { pods: {}, settings: { idle_s: 600 } });
});
afterAll(() => server.stop().then(() => rmSync(env.DATA_DIR!, { recursive: true })));

/** Sends `prefix`, then repeats `chunk` until the server responds or closes the connection. */
async function sendUntilRejected(prefix: string, chunk: string) {
  const socket = connect(Number(new URL(server.url).port), '127.0.0.1');
  let reply = '';
  socket.on('data', (bytes) => (reply += bytes)).on('error', () => undefined);
  await once(socket, 'connect');
  socket.write(prefix);
  while (!reply && socket.writable && socket.bytesWritten < MAX_SENT_BYTES) {
    await new Promise((resolve) => socket.write(chunk, () => setImmediate(resolve)));
  }
  const wasRejectedEarly = socket.bytesWritten < MAX_SENT_BYTES / 8;
  socket.destroy();
  return { status: reply.split(' ')[1], wasRejectedEarly };
}

test.each([
  ['a body of a stated length', '413', `content-length: ${MAX_SENT_BYTES}\r\n\r\n`, FILLER],
  ['a chunked body', '413', 'transfer-encoding: chunked\r\n\r\n', `ea60\r\n${FILLER}\r\n`],
  ['a header', '431', 'x-long: ', FILLER],
])(
  '%s that exceeds its limit is rejected long before its end',
  async (_name, status, headerSuffix, chunk) => {
    const ticket = await fleet.join();
    const head = `POST ${SESSIONS_PATH} HTTP/1.1\r\nhost: a\r\nauthorization: Bearer ${fleet.secret.credential}\r\n`;
    const results = await runConcurrently(CLIENT_COUNT, () =>
      sendUntilRejected(head + headerSuffix, chunk),
    );

    expect(results.filter(({ wasRejectedEarly }) => !wasRejectedEarly)).toEqual([]);
    // A client that is still sending may see the connection reset before it reads the reply.
    expect([status, undefined]).toEqual(
      expect.arrayContaining(results.map((result) => result.status)),
    );
    expect(await fleet.getStatus(ticket)).toMatchObject({ state: 'waiting' });
  },
);

test('oversized values are rejected, and neither stored nor retained in memory', async () => {
  const { secret } = fleet;
  const queue = await createQueue(secret);
  const url = 'https://127.0.0.1:1/';
  const requests: ((oversized: string) => Promise<Reply>)[] = [
    (oversized) => secret.post(SESSIONS_PATH, { persona: oversized }),
    (oversized) => secret.post(SESSIONS_PATH, { notify: { url: url + oversized } }),
    (oversized) => secret.post(SESSIONS_PATH, { notify: { url, secret: oversized } }),
    (oversized) => secret.post(`${queue.path}/entries`, { metadata: { oversized } }),
    (oversized) => secret.post('/v1/queues', { name: oversized }),
    () => secret.post(SESSIONS_PATH, `{"a":${'['.repeat(30_000)}${']'.repeat(30_000)}}`),
  ];
  const waitingCountBefore = (await fleet.getStats()).waiting;

  const count = Math.ceil((HEAP_MB * 2 ** 20) / FILLER.length);
  const errors = await runConcurrently(count, (index) =>
    getErrorSummary(requests[index % requests.length]!(index + FILLER)),
  );
  expect(new Set(errors)).toEqual(new Set(['400 validation_error']));
  expect([(await fleet.getStats()).waiting, await queue.listNumbers()]).toEqual([
    waitingCountBefore,
    [],
  ]);
}, 90_000);

test('clients that pipeline requests without reading are disconnected', async () => {
  await runConcurrently(CLIENT_COUNT, async () => {
    const socket = connect(Number(new URL(server.url).port), '127.0.0.1');
    socket.on('error', () => undefined).pause();
    socket.write('GET /openapi.json HTTP/1.1\r\nhost: a\r\n\r\n'.repeat(3000));
    // A paused socket learns of the disconnection only by writing.
    await waitUntil(() => !socket.write('\r\n') && socket.destroyed);
  });
  expect((await server.anonymous.get('/healthz')).status).toBe(200);
});
