import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Api } from './api.js';
import { waitUntil } from './wait-until.js';

const MAIN = fileURLToPath(new URL('../../dist/main.js', import.meta.url));

type Environment = Record<string, string | undefined>;

interface Options {
  /** The entry point of the build to run. The default is this checkout's. */
  mainPath?: string;
  cwd?: string;
  nodeArgs?: string[];
  /** CLI arguments. With none, the process runs the server. */
  args?: string[];
}

/** Spawns the built server, with only the variables in `env`. */
export function launch(
  env: Environment,
  { mainPath = MAIN, cwd = env.DATA_DIR, nodeArgs = [], args = [] }: Options = {},
) {
  const { PATH, NODE_EXTRA_CA_CERTS } = process.env;
  const child = spawn(process.execPath, [...nodeArgs, mainPath, ...args], {
    cwd,
    env: { PATH, NODE_EXTRA_CA_CERTS, ...env },
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const exited = once(child, 'close').then(([code]) => code as number | null);
  return {
    child,
    exited,
    output: () => output,
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
  };
}

/** Calls `launch`, and waits until the server is listening. */
export async function startProcess(env: Environment, options?: Options) {
  const server = launch(env, options);
  const findListeningUrl = () => /listening on (http:[\w.:/]+)/.exec(server.output())?.[1];
  await waitUntil(() => findListeningUrl() ?? server.child.exitCode !== null, 60_000);
  const url = findListeningUrl();
  if (!url) throw new Error(`The server did not start:\n${server.output()}`);
  const anonymous = new Api(() => url);
  return { ...server, url, anonymous, admin: anonymous.as(env.ADMIN_KEY) };
}

export type ServerProcess = Awaited<ReturnType<typeof startProcess>>;
