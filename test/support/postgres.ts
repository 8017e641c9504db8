import { execFile, execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chownSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { findFreePort, createTempDirectory } from './temp-resources.js';

/** A temporary PostgreSQL on loopback. Its programs are found through `pg_config`. */
export async function startPostgres() {
  const readOutput = (program: string, ...args: string[]) =>
    String(execFileSync(program, args)).trim();
  const bin = readOutput('pg_config', '--bindir');
  const directory = createTempDirectory();
  const port = await findFreePort();

  // PostgreSQL refuses to run as root.
  const isRoot = process.getuid?.() === 0;
  const user = isRoot
    ? { uid: +readOutput('id', '-u', 'nobody'), gid: +readOutput('id', '-g', 'nobody') }
    : undefined;
  if (user) chownSync(directory, user.uid, user.gid);
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(bin, program), ['-D', 'data', ...args], { cwd: directory, ...user });

  const options = `-p ${port} -h 127.0.0.1 -k ${directory} -c max_connections=300`;
  const start = () => run('pg_ctl', 'start', '-l', 'log', '-o', options);
  const stop = () => run('pg_ctl', 'stop', '-m', 'immediate');
  await run('initdb', '-U', 'anteroom', '-A', 'trust', '-E', 'UTF8', '--no-sync');
  await start();

  return {
    url: `postgres://anteroom@127.0.0.1:${port}/postgres`,
    port,
    /** Holds the Unix socket, and the data in `data/`. */
    directory,
    user,
    start,
    stop,
    async remove() {
      await stop().catch(() => undefined);
      rmSync(directory, { recursive: true, force: true });
    },
  };
}

/** Creates an empty database on that server, and returns its URL. */
export async function createDatabase(serverUrl: string, options = '') {
  const name = `test_${randomBytes(6).toString('hex')}`;
  const client = new pg.Client(serverUrl);
  await client.connect();
  await client.query(`CREATE DATABASE ${name} ${options}`);
  await client.end();
  return new URL(name, serverUrl).href;
}
