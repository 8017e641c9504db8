// A process that measures a node's join throughput, then sends three times that rate.
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { waitUntil } from '../../support/wait-until.js';

const CONNECTION_COUNT = 500;
const MEASURE_MS = 2000;
const FINAL_RESPONSE_TIMEOUT_MS = 15_000;
/** Within the server's pipelining limit. In total, several seconds of work for any node. */
const MAX_IN_FLIGHT_PER_CONNECTION = 120;

const [url, key, durationMs] = process.argv.slice(2);
const mintRequest = `POST /api/v1/sessions HTTP/1.1\r\nhost: flood\r\nauthorization: Bearer ${key}\r\n\r\n`;
const counters = { servedPerS: 0, sent: 0, admitted: 0, rejected: 0 };
let isMeasuring = false;

const sockets: Socket[] = [];
const inFlightCounts = new Map<Socket, number>();

/** Returns how many of `count` requests were sent. */
function sendRequests(socket: Socket, count: number) {
  const inFlightCount = inFlightCounts.get(socket) ?? 0;
  const sentCount = Math.min(count, MAX_IN_FLIGHT_PER_CONNECTION - inFlightCount);
  inFlightCounts.set(socket, inFlightCount + sentCount);
  if (sentCount > 0) socket.write(mintRequest.repeat(sentCount));
  return sentCount;
}

while (sockets.length < CONNECTION_COUNT) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => undefined);
  socket.setEncoding('latin1').on('data', (text: string) => {
    counters.admitted += text.split('HTTP/1.1 20').length - 1;
    counters.rejected += text.split('HTTP/1.1 503').length - 1;
    inFlightCounts.set(socket, inFlightCounts.get(socket)! - (text.split('HTTP/1.1 ').length - 1));
    if (isMeasuring) sendRequests(socket, 1);
  });
  sendRequests(socket, 1);
  sockets.push(socket);
}
await Promise.all(sockets.map((socket) => once(socket, 'data')));

isMeasuring = true;
for (const socket of sockets) sendRequests(socket, 1);
await delay(MEASURE_MS);
isMeasuring = false;
const baseline = { ...counters, atMs: Date.now() };
counters.servedPerS = ((counters.admitted - CONNECTION_COUNT) * 1000) / MEASURE_MS;

// Open loop: requests do not wait for responses. Throughput rises as the node warms up, so
// `servedPerS` is updated throughout.
let [targetCount, lastMs] = [0, baseline.atMs];
while (lastMs < baseline.atMs + Number(durationMs)) {
  await delay(10);
  const [nowMs, admitted] = [Date.now(), counters.admitted - baseline.admitted];
  counters.servedPerS = Math.max(
    counters.servedPerS,
    (admitted * 1000) / (nowMs - baseline.atMs + 100),
  );
  [targetCount, lastMs] = [
    targetCount + (3 * counters.servedPerS * (nowMs - lastMs)) / 1000,
    nowMs,
  ];
  const countPerConnection = Math.floor((targetCount - counters.sent) / CONNECTION_COUNT);
  for (const socket of sockets) counters.sent += sendRequests(socket, countPerConnection);
}
// Pipelined responses arrive in order, so the 503s may still be queued behind the successes.
await waitUntil(() => counters.rejected > 0, FINAL_RESPONSE_TIMEOUT_MS).catch(() => undefined);
process.stdout.write(JSON.stringify(counters), () => process.exit());
