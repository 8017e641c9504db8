import { once, setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Fleet } from '../../test/support/fleet.js';
import type { Random } from '../eta/distributions.js';
import type { DemoStats, SimulatedClient } from './demo-stats.js';
import type { DemoConfig } from './demo-config.js';
import type { WebhookSubscriber } from './webhook-subscriber.js';

/** A webhook client still polls at this interval, because a webhook can be lost. */
const SUBSCRIBER_POLL_S = 5;

export type SeatClient = Pick<Fleet, 'mint' | 'poll' | 'cancel' | 'endSession'>;

type ReadyResponse = { status: 'ready'; session_id: string; expires_at: number };
type QueuedResponse = {
  status: 'queued';
  queue_ticket: string;
  position: number;
  eta_seconds: number;
  retry_after: number;
};

/** One client's behaviour. It is drawn on arrival, so that a seed reproduces the workload. */
interface ClientBehavior {
  abandonTimeoutS: number;
  sessionDurationS: number;
  skipsCancel: boolean;
}

/** Simulated clients that join, wait, use a seat and leave, each through its own HTTP requests. */
export class DemoWorkload {
  private readonly stopController = new AbortController();
  private failure: unknown;

  constructor(
    private readonly fleet: SeatClient,
    private readonly subscriber: WebhookSubscriber,
    private readonly config: DemoConfig,
    private readonly stats: DemoStats,
  ) {
    setMaxListeners(Infinity, this.stopController.signal);
  }

  /** Generates arrivals for `seconds`, and resolves when no client is waiting. */
  async run(seconds: number, random: Random): Promise<void> {
    const { config, stats, stopController } = this;
    const admissions: Promise<void>[] = [];
    for (let atS = 0; atS < seconds; atS -= Math.log1p(-random()) / config.arrivalsPerS) {
      await this.sleep(atS - stats.nowS);
      if (stopController.signal.aborted) break;
      const client = stats.recordArrival(random() < config.subscriberShare);
      const admission = this.acquireSeat(client, {
        abandonTimeoutS: config.abandonTimeouts.drawS(random),
        sessionDurationS: config.sessionDurations.drawS(random),
        skipsCancel: random() < config.skipCancelShare && !client.usesWebhook,
      });
      admissions.push(admission.catch((error) => this.stop(error)));
    }
    await Promise.all(admissions);
    this.stop();
    if (this.failure) throw this.failure;
  }

  /** Stops all clients. Request failures after that are ignored. */
  stop(failure?: unknown): void {
    if (!this.stopController.signal.aborted) this.failure = failure;
    this.stopController.abort();
  }

  private async acquireSeat(client: SimulatedClient, behavior: ClientBehavior): Promise<void> {
    const { fleet, stats } = this;
    const body = client.usesWebhook ? { notify: this.subscriber.notify } : {};
    let response = (await fleet.mint(body)) as ReadyResponse | QueuedResponse;
    if (response.status === 'queued')
      stats.recordJoin(client, response.position, response.eta_seconds);

    const abandonAtS = client.arrivedS + behavior.abandonTimeoutS;
    while (response.status === 'queued') {
      const ticket = response.queue_ticket;
      const pollS = client.usesWebhook ? SUBSCRIBER_POLL_S : response.retry_after;
      await this.sleep(Math.min(pollS, abandonAtS - stats.nowS), ticket);
      if (this.stopController.signal.aborted) return;
      if (stats.nowS >= abandonAtS) {
        if (!behavior.skipsCancel) await fleet.cancel(ticket);
        return stats.recordAbandonment(client, behavior.skipsCancel ? 'timedOut' : 'cancelled');
      }
      response = (await fleet.poll(ticket, body)) as ReadyResponse | QueuedResponse;
    }
    this.runSession(client, response, behavior.sessionDurationS).catch((error) => this.stop(error));
  }

  private async runSession(
    client: SimulatedClient,
    session: ReadyResponse,
    sessionDurationS: number,
  ): Promise<void> {
    const untilExpiryS = session.expires_at - Date.now() / 1000;
    this.stats.recordAdmission(client);
    await this.sleep(Math.min(sessionDurationS, untilExpiryS));
    if (this.stopController.signal.aborted) return;
    this.stats.recordSessionEnd(client);
    if (sessionDurationS < untilExpiryS) await this.fleet.endSession(session);
  }

  /** Resolves after `seconds`, when the workload stops, or on `queue.claimable` for `ticket`. */
  private async sleep(seconds: number, ticket?: string): Promise<void> {
    const sleepController = new AbortController();
    const signal = AbortSignal.any([sleepController.signal, this.stopController.signal]);
    const wakeEvents = [delay(Math.max(0, seconds * 1000), undefined, { signal })];
    if (ticket) wakeEvents.push(once(this.subscriber, ticket, { signal }).then(() => undefined));
    await Promise.race(wakeEvents).catch(() => undefined);
    sleepController.abort();
  }
}
