import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { Logger } from '@nestjs/common';
import { StartupError } from '../../common/errors/startup-error.js';
import { repairAppendOnlyFiles } from './append-only-files.js';
import { findRedisProgram } from './redis-program.js';

const SOCKET_FILE = 'redis.sock';
/** Linux allows a socket's path 108 bytes, and macOS 104. */
const MAX_SOCKET_PATH_BYTES = 100;

const REDIS_OPTIONS = {
  port: '0',
  unixsocket: SOCKET_FILE,
  unixsocketperm: '600',
  logfile: 'redis.log',
  loglevel: 'warning',
  appendonly: 'yes',
  appendfsync: 'always',
  // Unlike the RDB format, a file of commands can be read by any version of Redis or Valkey.
  'aof-use-rdb-preamble': 'no',
  save: '',
  'maxmemory-policy': 'noeviction',
};

/** A Redis child process that keeps its data in `DATA_DIR` and listens only on a socket there. */
export class EmbeddedRedis {
  readonly socketPath: string;
  private readonly logger = new Logger('EmbeddedRedis');
  private readonly directory: string;
  /** Holds a symlink to `directory` if the socket path would exceed MAX_SOCKET_PATH_BYTES. */
  private readonly symlinkDirectory: string | undefined;
  private child: ChildProcess | undefined;
  private isStopping = false;

  constructor(
    dataDir: string,
    private readonly maxMemoryMb = getDefaultMaxMemoryMb(),
  ) {
    this.directory = join(dataDir, 'redis');
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
    this.socketPath = join(this.directory, SOCKET_FILE);
    if (Buffer.byteLength(this.socketPath) > MAX_SOCKET_PATH_BYTES) {
      this.symlinkDirectory = mkdtempSync(join(tmpdir(), 'anteroom-'));
      symlinkSync(this.directory, join(this.symlinkDirectory, 'redis'));
      this.socketPath = join(this.symlinkDirectory, 'redis', SOCKET_FILE);
    }
  }

  async start(): Promise<void> {
    const program = findRedisProgram();
    if (!program) {
      throw new StartupError(
        'Anteroom needs Redis 7+ or Valkey. Install it with `sudo apt-get install redis-server` ' +
          'or `brew install valkey`, or set REDIS_URL.',
      );
    }
    // A server that was killed leaves its Redis running. Shutting that down flushes its data.
    while ((await this.sendCommand('SHUTDOWN')) !== undefined) await delay(20);

    await repairAppendOnlyFiles(this.directory);
    const child = this.spawnRedis(program);
    while (!(await this.sendCommand('PING'))?.startsWith('+PONG')) {
      if (hasExited(child)) {
        throw new StartupError(
          `Redis did not start; see ${join(this.directory, REDIS_OPTIONS.logfile)}.`,
        );
      }
      await delay(10);
    }
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    if (this.child && !hasExited(this.child)) {
      const child = this.child;
      // Redis ignores SIGTERM while it cannot write its data, for example on a full disk.
      const killTimer = setTimeout(() => child.kill('SIGKILL'), 1000);
      child.kill('SIGTERM');
      await once(child, 'exit');
      clearTimeout(killTimer);
    }
    if (this.symlinkDirectory) rmSync(this.symlinkDirectory, { recursive: true, force: true });
  }

  private spawnRedis(program: string): ChildProcess {
    const options = { ...REDIS_OPTIONS, maxmemory: `${this.maxMemoryMb}mb` };
    const args = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
    // Redis 7.2 and later exit if the environment names a locale that is not installed.
    const env = { ...process.env, LC_ALL: 'C' };
    // Detached, so that Ctrl-C reaches only the server, which stops Redis last.
    this.child = spawn(program, args, {
      cwd: this.directory,
      env,
      stdio: 'ignore',
      detached: true,
    });
    this.child.once('exit', (code, signal) => {
      if (this.isStopping) return;
      this.logger.error(`Redis exited (${signal ?? code}); restarting it`);
      setTimeout(() => this.isStopping || this.spawnRedis(program), 500).unref();
    });
    return this.child;
  }

  /** Returns the raw reply, or undefined if no process is listening on the socket. */
  private sendCommand(command: string): Promise<string | undefined> {
    const socket = connect(this.socketPath);
    socket.write(`${command}\r\nQUIT\r\n`);
    return text(socket).catch(() => undefined);
  }
}

/** Half of the memory of the machine or its container. The rest is for Node and for Redis's forks. */
function getDefaultMaxMemoryMb(): number {
  return Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 / 2 ** 20);
}

function hasExited(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}
