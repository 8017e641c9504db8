// A process that polls one ticket over a full connection pool, as a proxy with a backlog does.
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';

const CONNECTION_COUNT = 128;

const [url, key, durationMs, ticket] = process.argv.slice(2);
const request = `GET /api/v1/sessions/queue/${ticket} HTTP/1.1\r\nhost: pool\r\nauthorization: Bearer ${key}\r\n\r\n`;
const counters = { served: 0, rejected: 0 };

for (let index = 0; index < CONNECTION_COUNT; index++) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  socket.setEncoding('latin1').on('data', (response: string) => {
    counters[response.startsWith('HTTP/1.1 200') ? 'served' : 'rejected']++;
    socket.write(request);
  });
  socket.write(request);
}
await delay(Number(durationMs));
process.stdout.write(JSON.stringify(counters), () => process.exit());
