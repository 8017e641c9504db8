// A pod that admits holders of a session token, and reports its sessions to its fleet.
// A connection is a streamed HTTP response here; yours may be a WebSocket or a media track.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import { createRemoteJWKSet, jwtVerify } from 'jose';

const { ANTEROOM_URL = 'http://127.0.0.1:3000', FLEET_ID, FLEET_KEY } = process.env;
const { POD_HOST = '127.0.0.1', PORT = '8081', SEATS = '4', REPORT_MS = '5000' } = process.env;
if (!FLEET_ID || !FLEET_KEY) throw new Error('FLEET_ID and FLEET_KEY are required.');

const publicKeys = createRemoteJWKSet(new URL(`${ANTEROOM_URL}/.well-known/jwks.json`));
const connections = new Map<string, ServerResponse>();
let isDraining = false;
process.once('SIGTERM', () => (isDraining = true));

const server = createServer(async (request, response) => {
  const token = request.headers.authorization?.replace(/^Bearer /, '') ?? '';
  const verified = await jwtVerify(token, publicKeys, { audience: POD_HOST }).catch(() => null);
  const sessionId = verified?.payload.sub;
  if (!sessionId) return void response.writeHead(401).end();
  if (response.closed) return;
  // A session is one seat, so its new connection replaces the previous one.
  connections.get(sessionId)?.end();
  connections.set(sessionId, response);
  response.on('close', () => {
    if (connections.get(sessionId) === response) connections.delete(sessionId);
  });
  response.write('connected\n');
}).listen(Number(PORT), POD_HOST);
await once(server, 'listening');

async function sendPodRequest(method: string, body?: object): Promise<Response> {
  const response = await fetch(`${ANTEROOM_URL}/api/v1/admin/fleets/${FLEET_ID}/pods/${POD_HOST}`, {
    method,
    headers: { authorization: `Bearer ${FLEET_KEY}` },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(5000),
  });
  if (!response.ok)
    throw new Error(`${method} returned ${response.status}: ${await response.text()}`);
  return response;
}

/** Disconnects the sessions that have ended, and returns the number of occupied seats. */
async function reportSessions(draining: boolean): Promise<number> {
  const sessions = [...connections.keys()];
  const response = await sendPodRequest('PUT', {
    seats: Number(SEATS),
    connect_url: `http://${POD_HOST}:${PORT}`,
    ttl_s: 30,
    draining,
    sessions,
  });
  const pod = (await response.json()) as { sessions: string[]; seated: number };
  for (const id of sessions) if (!pod.sessions.includes(id)) connections.get(id)?.end();
  return pod.seated;
}

for (;;) {
  const draining = isDraining;
  // A failed report disconnects nobody.
  const seatedCount = await reportSessions(draining).catch(console.error);
  if (draining && seatedCount === 0) break;
  await setTimeout(Number(REPORT_MS));
}
await sendPodRequest('DELETE');
server.close();
server.closeAllConnections();
