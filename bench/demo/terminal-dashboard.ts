import { mean, quantile } from 'd3-array';
import { BASELINES } from '../eta/baselines.js';
import { computeMeanErrorS } from '../eta/scores.js';
import type { DemoStats, SimulatedClient } from './demo-stats.js';
import type { DemoFlood } from './demo-flood.js';
import type { DemoConfig } from './demo-config.js';
import type { WebhookSubscriber } from './webhook-subscriber.js';

const QUEUE_WIDTH = 64;

const getClientSymbol = (client: SimulatedClient): string => (client.usesWebhook ? 'w' : 'o');
const formatSeconds = (seconds = NaN): string => `${seconds.toFixed(1)} s`;

const truncateQueue = (queue: string): string =>
  queue.length > QUEUE_WIDTH
    ? `${queue.slice(0, QUEUE_WIDTH)} +${queue.length - QUEUE_WIDTH}`
    : queue;

/** Renders the demo's progress and its final summary. */
export class TerminalDashboard {
  /** Seat utilisation, sampled while the queue is not empty. */
  private readonly utilizationSamples: number[] = [];

  constructor(
    private readonly config: DemoConfig,
    private readonly stats: DemoStats,
    private readonly subscriber: WebhookSubscriber,
    private readonly flood: DemoFlood | undefined,
  ) {}

  sampleUtilization(): void {
    const { waiting, seated } = this.stats;
    if (waiting.size > 0)
      this.utilizationSamples.push(
        (seated.size + (this.flood?.stats?.seated.size ?? 0)) / this.config.seats,
      );
  }

  /** A one-line progress report. */
  renderStatus(): string {
    const { nowS, waiting, seated, latestJoin } = this.stats;
    const flood = this.flood?.stats;
    return [
      `${nowS.toFixed(0).padStart(3)} s`,
      `${seated.size}/${this.config.seats} seated`,
      `${waiting.size} waiting`,
      ...(latestJoin ? [`latest join: position ${latestJoin.position}, ${latestJoin.etaS} s`] : []),
      ...(flood ? [`flood: ${flood.seated.size} seated, ${flood.waiting.size} waiting`] : []),
    ].join('   ');
  }

  /** A terminal frame that draws the seats and the queue. */
  renderFrame(): string {
    const { waiting, seated } = this.stats;
    const flood = this.flood?.stats;
    const seats =
      Array.from(seated, getClientSymbol).join('') + '#'.repeat(flood?.seated.size ?? 0);
    return [
      this.renderStatus(),
      '',
      `seats  [${seats.padEnd(this.config.seats, '.')}]`,
      `queue  ${truncateQueue(Array.from(waiting, getClientSymbol).join(''))}`,
      ...(flood ? [`flood  ${truncateQueue('#'.repeat(flood.waiting.size))}`] : []),
      `       o polls, w receives webhooks${flood ? ', # is of the flooding workspace' : ''}`,
    ].join('\n');
  }

  renderSummary(): string {
    const { counts, outcomes } = this.stats;
    const { verifiedCount, rejectedCount } = this.subscriber;
    const formatWaitQuantile = (fraction: number): string =>
      formatSeconds(quantile(outcomes, fraction, (outcome) => outcome.waitedS));
    const lines = [
      `People     ${counts.arrived} came: ${counts.seated} were seated, ${counts.cancelled} cancelled, ${counts.timedOut} vanished`,
      `Webhooks   ${verifiedCount} verified, ${rejectedCount} with a bad signature`,
      ...this.renderFloodSummary(),
    ];
    if (outcomes.length === 0) return [...lines, 'Nobody had to wait for a seat.'].join('\n');
    return [
      ...lines,
      `Waits      median ${formatWaitQuantile(0.5)}, 90th percentile ${formatWaitQuantile(0.9)}, longest ${formatWaitQuantile(1)}`,
      `Seat use   ${(100 * (mean(this.utilizationSamples) ?? 0)).toFixed(0)}% while anybody waited; the rest was held for a claim`,
      '',
      `Mean error of the estimate given on joining, over ${outcomes.length} who waited and were seated:`,
      `  ${'Anteroom'.padEnd(22)}${formatSeconds(computeMeanErrorS(outcomes, 'Anteroom')).padStart(8)}`,
      ...BASELINES.map(
        (baseline) =>
          `  ${`${baseline}'s formula`.padEnd(22)}${formatSeconds(computeMeanErrorS(outcomes, baseline)).padStart(8)}`,
      ),
    ].join('\n');
  }

  private renderFloodSummary(): string[] {
    const { counts, maxPosition } = this.flood?.stats ?? {};
    if (!counts) return [];
    return [
      `Flood      ${counts.arrived} joined another workspace at once, and ${counts.seated} of them were seated; the furthest position was ${maxPosition}`,
      `           The other lines describe its neighbour, whose furthest position was ${this.stats.maxPosition}`,
    ];
  }
}
