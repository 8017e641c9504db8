import { fork } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { Redis } from 'ioredis';
import { EmbeddedRedis } from '../../src/bootstrap/embedded/embedded-redis.js';
import { Api } from '../../test/support/api.js';
import { createAuthority, createTrustedIdentity } from '../../test/support/certificates.js';
import { createTestEnvironment } from '../../test/support/environment.js';
import { type ServerProcess, startProcess } from '../../test/support/process.js';
import { type Receiver, startReceiver } from '../../test/support/receiver.js';
import { createTempDirectory } from '../../test/support/temp-resources.js';

export interface BenchmarkEnvironment {
  server: ServerProcess;
  /** The time from process launch until it serves requests. */
  startupMs: number;
  dataDir: string;
  receiver: Receiver;
  /** A connection to the server's embedded Redis. */
  redis: Redis;
  /** Forks the comparison server in `file`, passing a temporary directory as its argument. */
  forkServer(file: URL): Promise<Api>;
}

/**
 * Runs `measure` against the built server in its default configuration, with an HTTPS receiver.
 * `SERVER_NODE_ARGS` passes flags such as `--cpu-prof` to the server's Node. `mainPath` selects
 * another build.
 */
export async function withEnvironment<T>(
  measure: (environment: BenchmarkEnvironment) => Promise<T>,
  extraNodeArgs: string[] = [],
  mainPath?: string,
): Promise<T> {
  await using disposables = new AsyncDisposableStack();
  const env = await createTestEnvironment();
  const [dataDir, tempDirectory] = [env['DATA_DIR'] as string, createTempDirectory()];
  for (const path of [dataDir, tempDirectory])
    disposables.defer(() => rmSync(path, { recursive: true }));
  const NODE_EXTRA_CA_CERTS = await createAuthority(tempDirectory);
  const receiver = await startReceiver(createTrustedIdentity(NODE_EXTRA_CA_CERTS));
  disposables.defer(() => receiver.close());

  const nodeArgs = [...extraNodeArgs, ...(process.env['SERVER_NODE_ARGS']?.split(' ') ?? [])];
  const launchedMs = performance.now();
  const server = await startProcess({ ...env, NODE_EXTRA_CA_CERTS }, { nodeArgs, mainPath });
  const startupMs = performance.now() - launchedMs;
  disposables.defer(async () => void (await server.stop()));
  const redis = new Redis({ path: new EmbeddedRedis(dataDir).socketPath });
  disposables.defer(() => redis.disconnect());

  async function forkServer(file: URL): Promise<Api> {
    const child = fork(file, [tempDirectory], {
      execArgv: ['--import', 'tsx'],
      env: { PATH: process.env['PATH'], NODE_EXTRA_CA_CERTS },
    });
    const exited = once(child, 'exit');
    disposables.defer(async () => void (child.kill() && (await exited)));
    const [port] = (await once(child, 'message')) as [number];
    return new Api(() => `http://127.0.0.1:${port}`);
  }
  return await measure({ server, startupMs, dataDir, receiver, redis, forkServer });
}
