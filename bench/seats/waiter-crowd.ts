import { createHistogram } from 'node:perf_hooks';
import { SESSIONS_PATH } from '../../test/support/fleet.js';
import type { ConnectionPool } from '../harness/connection-pool.js';
import { formatRequest, hasStatus } from '../harness/load.js';

const TICK_MS = 5;
const [MIN_SESSION_MS, MAX_SESSION_MS] = [15_000, 45_000];
/** Its multiples, modulo 1, spread session lengths evenly and reproducibly. */
const GOLDEN_RATIO = 0.618_033_988_75;
const RETRY_AFTER_PATTERN = /retry[-_]after"?: ?(\d+)/i;
const RETRY_AFTER_FIELD = '"retry_after":';
const ID_PATTERN = /"(?:queue_ticket|session_id)":"([^"]+)"/;
const TICKET_LENGTH = 36;

/** A function to call, or the index of a client that polls. */
type Step = (() => void) | number;

/**
 * Clients that obey `retry_after`. Each joins again after its session, so their number is constant.
 * A waiting client is only an index, because a million objects would keep the garbage collector busy.
 */
export class WaiterCrowd {
  /** Of status polls, from the time that each was due. */
  readonly latenciesUs = createHistogram();
  droppedCount = 0;
  rejectedCount = 0;
  /** The integral of the seated clients' count over time. */
  seatedMs = 0;
  elapsedMs = 0;
  private seatedCount = 0;
  private sessionCount = 0;
  private readonly stepsByTick = new Map<number, Step[]>();
  private nextTick = Math.floor(performance.now() / TICK_MS);
  private readonly tickets: Buffer;
  private readonly pollPrefix: string;
  private readonly pollSuffix: string;

  constructor(
    private readonly pool: ConnectionPool,
    private readonly key: string,
    private readonly clientCount: number,
  ) {
    this.tickets = Buffer.alloc(clientCount * TICKET_LENGTH);
    const poll = formatRequest('GET', `${SESSIONS_PATH}/queue/\0`, key);
    [this.pollPrefix, this.pollSuffix] = poll.split('\0') as [string, string];
  }

  scheduleJoins(joinsPerS: number): void {
    let nextClient = 0;
    const join = (): void => this.mint(nextClient++);
    for (let index = 0; index < this.clientCount; index++) {
      this.scheduleStep((index * 1000) / joinsPerS, join);
    }
  }

  resetMeasurements(): void {
    this.latenciesUs.reset();
    this.seatedMs = this.elapsedMs = 0;
  }

  runDueSteps(): void {
    while (this.nextTick * TICK_MS <= performance.now()) {
      const tick = this.nextTick++;
      for (const step of this.stepsByTick.get(tick) ?? []) {
        if (typeof step === 'number') this.poll(step, tick * TICK_MS);
        else step();
      }
      this.stepsByTick.delete(tick);
      this.seatedMs += this.seatedCount * TICK_MS;
      this.elapsedMs += TICK_MS;
    }
  }

  private scheduleStep(delayMs: number, step: Step, nowMs = performance.now()): void {
    const tick = Math.max(this.nextTick, Math.ceil((nowMs + delayMs) / TICK_MS));
    this.stepsByTick.getOrInsertComputed(tick, () => []).push(step);
  }

  private scheduleRetry(response: string, step: Step): void {
    const retryAfterS = RETRY_AFTER_PATTERN.exec(response)?.[1];
    if (!retryAfterS) throw new Error(`Expected retry_after in the response: ${response}`);
    if (!hasStatus(response, 202)) this.rejectedCount++;
    this.scheduleStep(Number(retryAfterS) * 1000, step);
  }

  private mint(client: number, ticket?: string): void {
    const request = formatRequest('POST', SESSIONS_PATH, this.key, { queue_ticket: ticket });
    this.pool.sendRequest(request, (response) => {
      const id = ID_PATTERN.exec(response)?.[1];
      if (!id) return this.scheduleRetry(response, () => this.mint(client, ticket));
      if (hasStatus(response, 201)) return this.holdSession(client, id);
      this.tickets.write(id, client * TICKET_LENGTH, 'latin1');
      this.scheduleRetry(response, client);
    });
  }

  private poll(client: number, dueMs: number): void {
    const offset = client * TICKET_LENGTH;
    const ticket = this.tickets.toString('latin1', offset, offset + TICKET_LENGTH);
    this.pool.sendRequest(this.pollPrefix + ticket + this.pollSuffix, (response) => {
      const nowMs = performance.now();
      this.latenciesUs.record(Math.ceil((nowMs - dueMs) * 1000));
      const body = response.slice(response.lastIndexOf('{'));
      if (body.startsWith('{"state":"waiting"')) {
        const valueOffset = body.lastIndexOf(RETRY_AFTER_FIELD) + RETRY_AFTER_FIELD.length;
        return this.scheduleStep(parseInt(body.slice(valueOffset)) * 1000, client, nowMs);
      }
      if (body.includes('"state":"claimable"')) return this.mint(client, ticket);
      if (!body.includes('"state":"expired"')) return this.scheduleRetry(response, client);
      this.droppedCount++;
      this.mint(client);
    });
  }

  private holdSession(client: number, sessionId: string): void {
    const fraction = (this.sessionCount++ * GOLDEN_RATIO) % 1;
    const request = formatRequest('DELETE', `${SESSIONS_PATH}/${sessionId}`, this.key);
    const endSession = (): void =>
      this.pool.sendRequest(request, (response) => {
        if (!hasStatus(response, 204)) return this.scheduleRetry(response, endSession);
        this.seatedCount--;
        this.mint(client);
      });
    this.seatedCount++;
    this.scheduleStep(MIN_SESSION_MS + fraction * (MAX_SESSION_MS - MIN_SESSION_MS), endSession);
  }
}
