import { once } from 'node:events';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { RedisConnection } from 'bullmq';
import type { RedisOptions } from 'ioredis';
import { Config } from '../config/config.js';
import { OutageLogger } from '../outage-logger.js';
import { StoreUnavailableError } from '../../common/errors/store-unavailable-error.js';
import { ClockService } from './clock.service.js';
import { createConnection, type Connection } from './connect.js';
import { LoadMonitorService } from './load-monitor.service.js';
import { SaturationMeter } from './saturation-meter.js';
import type { Script } from './script.js';
import { type Shard, SHARDS } from './shards.js';
import { COMMAND_TIMEOUT_MS, ScriptDeadlines } from './script-deadlines.js';

/**
 * A connection with a reply outstanding for this long is replaced. After a failover or a network
 * partition, TCP would take 15 minutes to time out. BullMQ blocks for up to 10 s.
 */
const SOCKET_TIMEOUT_MS = { shared: 3000, blocking: 12_000 };

/** BullMQ reads this from a connection's options. Its check needs INFO, which an ACL may deny. */
const BULLMQ_OPTIONS = { skipVersionCheck: true };
// BullMQ then assumes this version. With its default of 5, it would round waits up to a second.
RedisConnection.minimumVersion = '7.0.0';

/**
 * Error replies caused by Redis's own state. Any other error reply is a bug in a script. On NOSCRIPT
 * ioredis resends the script only once, so a second SCRIPT FLUSH can still surface it.
 */
const OUTAGE_REPLY =
  /\b(NOSCRIPT|OOM|LOADING|BUSY|READONLY|MISCONF|CLUSTERDOWN|MASTERDOWN|TRYAGAIN|NOREPLICAS)\b/;

/** `result` is absent if the script ran after its deadline. */
type ScriptReply = [redisMs: number, result?: string];
type ScriptCommands = Record<string, (...args: string[]) => Promise<ScriptReply>>;

/** Owns every Redis connection, and runs scripts and commands. */
@Injectable()
export class RedisService implements OnModuleInit, OnApplicationShutdown {
  private readonly outageLogger = new OutageLogger('Redis');
  private readonly scriptDeadlines = new ScriptDeadlines();
  private readonly connections: Connection[] = [];
  private readonly client: Connection;
  private isStopped = false;

  constructor(
    private readonly config: Config,
    private readonly clock: ClockService,
    private readonly loadMonitor: LoadMonitorService,
    private readonly saturationMeter: SaturationMeter,
  ) {
    this.client = this.openConnection({
      enableOfflineQueue: false,
      commandTimeout: COMMAND_TIMEOUT_MS,
      socketTimeout: SOCKET_TIMEOUT_MS.shared,
    });
    this.client.on('error', (error: Error) => this.outageLogger.logOutage(error));
    // The next connection may reach a restarted Redis or a replica, which lacks recent polls.
    this.client.on('close', () => {
      if (!this.isStopped) for (const shard of SHARDS) loadMonitor.recordScriptFailure(shard);
    });
  }

  /** Waits up to `COMMAND_TIMEOUT_MS` for a connection. Until there is one, routes return 503. */
  async onModuleInit(): Promise<void> {
    if (this.client.status === 'ready') return;
    const signal = AbortSignal.timeout(COMMAND_TIMEOUT_MS);
    await once(this.client, 'ready', { signal }).catch(() => undefined);
  }

  onApplicationShutdown(): void {
    this.isStopped = true;
    for (const connection of this.connections) connection.disconnect();
  }

  /** Runs a script on one shard. After a lost reply it is sent again, so it may run twice. */
  async runScript<Input, Output>(
    script: Script<Input, Output>,
    shard: Shard,
    input: Input,
  ): Promise<Output> {
    const commands = this.client as unknown as ScriptCommands;
    if (!(script.name in commands)) {
      this.client.defineCommand(script.name, { numberOfKeys: 2, lua: script.source });
    }
    const scriptCommand = commands[script.name] as ScriptCommands[string];
    // Neither key exists. During a slot migration, a cluster rejects a script that declares two
    // missing keys; with one, it would run the script on a node that has only part of the data.
    const keys = [shard, `${shard}-`];
    const sentMs = performance.now();
    const preludeArguments = [
      String(this.clock.pinnedMs ?? ''),
      String(this.scriptDeadlines.getDeadlineMs(shard, sentMs) ?? ''),
      this.loadMonitor.getGraceFlag(shard) ?? '',
    ];
    let durationMs: number | undefined;
    this.saturationMeter.recordScriptStart();
    try {
      const [redisMs, result] = await scriptCommand.call(
        commands,
        ...keys,
        JSON.stringify(input),
        ...preludeArguments,
      );
      this.scriptDeadlines.updateClockOffset(shard, sentMs, redisMs);
      if (result === undefined)
        throw new Error(`The script reached Redis after its deadline of ${COMMAND_TIMEOUT_MS} ms.`);
      durationMs = performance.now() - sentMs;
      this.loadMonitor.recordScriptSuccess(durationMs);
      return JSON.parse(result) as Output;
    } catch (cause) {
      const error = this.mapRedisError(cause as Error);
      // OOM rejects only joins, not calls on existing tickets, so it does not degrade the shard.
      const isOutOfMemory = (cause as Error).message.startsWith('OOM');
      if (error instanceof StoreUnavailableError && !isOutOfMemory)
        this.loadMonitor.recordScriptFailure(shard);
      throw error;
    } finally {
      this.saturationMeter.recordScriptEnd(durationMs);
    }
  }

  /** Calls `send`, and writes its commands with one system call. A cluster has a socket per master. */
  writeTogether(send: () => void): void {
    const socket = 'stream' in this.client ? this.client.stream : undefined;
    socket?.cork();
    send();
    socket?.uncork();
  }

  /** Sends plain commands on the shared connection, which fails fast and must never block. */
  sendCommand<T>(send: (client: Connection) => Promise<T>): Promise<T> {
    return send(this.client).catch((error: Error) => Promise.reject(this.mapRedisError(error)));
  }

  /** A new connection that buffers commands during an outage: for BullMQ, subscriptions and blocking reads. */
  createBlockingConnection(options: RedisOptions = {}): Connection {
    const socketTimeout = SOCKET_TIMEOUT_MS.blocking;
    const defaults = { maxRetriesPerRequest: null, socketTimeout, ...BULLMQ_OPTIONS };
    return this.openConnection({ ...defaults, ...options });
  }

  private openConnection(options: RedisOptions): Connection {
    // All connections fail together, and the shared one reports it.
    const connection = createConnection(this.config.redis, options).on('error', () => undefined);
    this.connections.push(connection);
    return connection;
  }

  private mapRedisError(error: Error): Error {
    // A new error, because ioredis attaches the command's arguments to its own.
    const cause = new Error(error.message);
    if (error.name === 'ReplyError' && !isOutageReply(error)) return cause;
    // While disconnected, the client's `error` event logs the more specific cause.
    if (this.client.status === 'ready' && !this.isStopped) this.outageLogger.logOutage(cause);
    return new StoreUnavailableError('Redis', cause);
  }
}

export function isOutageReply({ message }: Error): boolean {
  return OUTAGE_REPLY.test(message);
}
