import { EventEmitter } from 'node:events';
import { Injectable, Logger, type OnModuleDestroy } from '@nestjs/common';
import { type Connection, getSubscriptionSocket } from './connect.js';
import { RedisService } from './redis.service.js';

/** A subscriber that sends no command cannot detect a dead connection. */
const KEEPALIVE = { channel: 'anteroom:pulse', intervalMs: 300, socketTimeoutMs: 3000 };
const DISCONNECTED = Symbol('disconnected');
const RECONNECTED = Symbol('reconnected');

/** Broadcasts messages to every node over Redis pub/sub. A disconnected node misses them. */
@Injectable()
export class PubSubService implements OnModuleDestroy {
  private readonly logger = new Logger('PubSub');
  private readonly subscriber: Connection;
  private readonly emitter = new EventEmitter().setMaxListeners(0);
  private readonly keepaliveTimer = setInterval(
    () => this.checkConnection(),
    KEEPALIVE.intervalMs,
  ).unref();
  private subscriptionSocket: unknown;
  private isKeepaliveAnswered = true;
  private hasLoggedAclError = false;

  constructor(private readonly redis: RedisService) {
    this.subscriber = redis.createBlockingConnection({ socketTimeout: KEEPALIVE.socketTimeoutMs });
    this.subscriber.on('ready', () => this.sendKeepalive());
    this.subscriber.on('message', (channel: string, message: string) => {
      this.emitter.emit(channel, message);
    });
  }

  onModuleDestroy(): void {
    clearInterval(this.keepaliveTimer);
  }

  async publish(channel: string, message: string): Promise<void> {
    await this.redis.sendCommand((client) => client.publish(channel, message));
  }

  subscribe(channel: string, handler: (message: string) => void): void {
    this.emitter.on(channel, handler);
    // The command is buffered until Redis is reachable. `sendKeepalive` reports an ACL error.
    this.subscriber.subscribe(channel).catch(() => undefined);
  }

  /** Calls `handler` at each keepalive interval during which messages could not arrive. */
  onDisconnected(handler: () => void): void {
    this.emitter.on(DISCONNECTED, handler);
  }

  /** Calls `handler` whenever messages may have been missed. */
  onReconnect(handler: () => void): void {
    this.emitter.on(RECONNECTED, handler);
  }

  private checkConnection(): void {
    if (!this.isKeepaliveAnswered) this.emitter.emit(DISCONNECTED);
    this.isKeepaliveAnswered = false;
    this.sendKeepalive();
  }

  /** Sends SUBSCRIBE instead of PING, which a cluster client would send on another connection. */
  private sendKeepalive(): void {
    if (this.subscriber.status !== 'ready') return;
    this.subscriber.subscribe(KEEPALIVE.channel).then(
      () => {
        this.isKeepaliveAnswered = true;
        const previousSocket = this.subscriptionSocket;
        this.subscriptionSocket = getSubscriptionSocket(this.subscriber);
        if (this.subscriptionSocket !== previousSocket) this.emitter.emit(RECONNECTED);
      },
      (error: Error) => this.handleAclError(error),
    );
  }

  /** If the ACL denies SUBSCRIBE no invalidation arrives, so each keepalive marks caches stale. */
  private handleAclError({ message }: Error): void {
    if (!message.startsWith('NOPERM')) return;
    if (!this.hasLoggedAclError) this.logger.error('The Redis user needs the channels &anteroom:*');
    this.hasLoggedAclError = true;
    this.emitter.emit(RECONNECTED);
  }
}
