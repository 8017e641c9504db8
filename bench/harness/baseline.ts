import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { hasStatus, formatRequest, type Workload } from './load.js';

const BARE_SERVER = `
  const body = '{"state":"waiting","position":3,"eta_seconds":84,"retry_after":3}';
  const headers = { 'content-type': 'application/json', 'content-length': body.length };
  const server = require('node:http').createServer((_, reply) => reply.writeHead(200, headers).end(body));
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));
  process.stdin.resume().on('end', () => process.exit());
`;

/**
 * The throughput baseline: a bare `node:http` server in its own process, with a constant response.
 */
export async function startBaselineServer(): Promise<Workload & { stop(): void }> {
  const child = spawn(process.execPath, ['-e', BARE_SERVER]);
  const port = Number(String(await once(child.stdout, 'data')));
  const request = formatRequest('GET', '/');
  return {
    url: `http://127.0.0.1:${port}`,
    buildRequest: () => request,
    isCorrect: (response) => hasStatus(response, 200) && response.includes('"waiting"'),
    stop: () => void child.kill(),
  };
}
