// Simulates clinic days against the production scripts, on an embedded Redis with a pinned clock.
import { mean } from 'd3-array';
import { randomExponential, randomLcg } from 'd3-random';
import { applySettingDefaults } from '../../src/modules/walk-in/queues/dto/create-queue.dto.js';
import type { QueueConfig } from '../../src/modules/walk-in/store/queue-config.js';
import { type StoreFixture, startStoreFixture } from '../../test/model/walk-in/store-fixture.js';
import { type CounterState, estimateClinicWaitS } from './clinic-oracle.js';
import {
  BREAK_JITTER_MINUTES,
  COUNTERS,
  createServiceSampler,
  HANDOVER_MS,
  HOURLY_ARRIVALS,
  MINUTE_MS,
  OPENING_HOUR,
  OPENING_PATIENT_COUNT,
} from './clinic-schedule.js';
import type { Random } from './distributions.js';

const FIRST_MIDNIGHT_MS = Date.parse('2030-01-07T00:00:00Z');
const DAY_COUNT = 10;
/** One day's errors are mostly chance, so first days are also pooled over this many new queues. */
const NEW_QUEUE_COUNT = 20;
/** The configured `typical_service_s` is a guess, a sixth below the counters' true mean. */
const TYPICAL_SERVICE_S = 300;
const BASELINE_INTERVAL_COUNT = 20;

const getMidnightMs = (day: number): number => FIRST_MIDNIGHT_MS + day * 1440 * MINUTE_MS;

interface ClinicEvent {
  atMs: number;
  run: () => Promise<void>;
}

export const CLINIC_METHODS = ['Anteroom', 'baseline', 'oracle', 'scheduled'] as const;

type ByMethod = Record<(typeof CLINIC_METHODS)[number], number>;

interface Prediction {
  joinedMs: number;
  estimatedS: ByMethod;
  waitedS?: number;
}

export interface ClinicErrors {
  name: string;
  meanWaitS: number;
  errorS: ByMethod;
}

/** The mean of the last intervals between calls, without the time in which the queue was empty. */
class MeanIntervalBaseline {
  private readonly intervalsMs: number[] = [];
  private intervalStartMs: number | undefined;

  recordJoin(nowMs: number, position: number): void {
    if (position === 1 && this.intervalStartMs !== undefined) this.intervalStartMs = nowMs;
  }

  recordCall(nowMs: number): void {
    if (this.intervalStartMs !== undefined) this.intervalsMs.push(nowMs - this.intervalStartMs);
    this.intervalStartMs = nowMs;
  }

  estimateWaitS(position: number): number {
    const meanMs = mean(this.intervalsMs.slice(-BASELINE_INTERVAL_COUNT));
    return position * (meanMs === undefined ? TYPICAL_SERVICE_S : meanMs / 1000);
  }
}

class ClinicSimulation {
  readonly predictions = new Map<string, Prediction>();
  private readonly baseline = new MeanIntervalBaseline();
  private readonly events: ClinicEvent[] = [];
  /** The counters that wait for an arrival, each as the function that makes its next call. */
  private idleCounters: (() => Promise<void>)[] = [];
  private counterStates: CounterState[] = [];
  private nowMs = 0;
  /** Separate from `random`, so that the oracle does not affect the simulation. */
  private readonly oracleRandom = randomLcg(0.5);

  constructor(
    private readonly fixture: StoreFixture,
    private readonly queue: QueueConfig,
    private readonly random: Random,
  ) {}

  async runDay(midnightMs: number): Promise<void> {
    const toMs = (hour: number): number => midnightMs + hour * 60 * MINUTE_MS;
    const join = (): Promise<void> => this.joinPatient(toMs);
    for (let count = 0; count < OPENING_PATIENT_COUNT; count++) {
      this.schedule(toMs(OPENING_HOUR) + count * 8000, join);
    }
    for (const [index, rate] of HOURLY_ARRIVALS.entries()) {
      const drawGapHours = randomExponential.source(this.random)(rate);
      for (let hours = drawGapHours(); hours < 1; hours += drawGapHours()) {
        this.schedule(toMs(OPENING_HOUR + index + hours), join);
      }
    }
    this.counterStates = COUNTERS.map((counter) => ({ counter, returnMs: 0, takenBreakCount: 0 }));
    for (const [index, state] of this.counterStates.entries()) {
      this.schedule(toMs(OPENING_HOUR) + 10_000 + index * 2000, this.createCounter(state, toMs));
    }

    this.idleCounters = [];
    for (let event; (event = this.events.sort((a, b) => b.atMs - a.atMs).pop());) {
      this.nowMs = this.fixture.clock.pinnedMs = Math.round(event.atMs);
      await event.run();
    }
  }

  private schedule(atMs: number, run: () => Promise<void>): void {
    this.events.push({ atMs, run });
  }

  private async joinPatient(toMs: (hour: number) => number): Promise<void> {
    const id = `e_${this.predictions.size}`;
    const { entry } = await this.fixture.store.join(this.queue, id, { metadata: '{}' });
    const { position = 0, waitS = 0 } = entry ?? {};
    this.baseline.recordJoin(this.nowMs, position);
    const state = { nowMs: this.nowMs, counters: this.counterStates, toMs };
    const estimatedS = {
      Anteroom: waitS,
      baseline: this.baseline.estimateWaitS(position),
      oracle: estimateClinicWaitS(state, position, false, this.oracleRandom),
      scheduled: estimateClinicWaitS(state, position, true, this.oracleRandom),
    };
    this.predictions.set(id, { joinedMs: this.nowMs, estimatedS });
    for (const callNext of this.idleCounters.splice(0))
      this.schedule(this.nowMs + HANDOVER_MS, callNext);
  }

  private createCounter(state: CounterState, toMs: (hour: number) => number): () => Promise<void> {
    const { store } = this.fixture;
    const { name, closingHour, breaks } = state.counter;
    const drawServiceMs = createServiceSampler(state.counter, this.random);
    const breaksToday = breaks.map(([hour, minutes]) => [
      hour + ((this.random() * 2 - 1) * BREAK_JITTER_MINUTES) / 60,
      minutes,
    ]);

    const callNext = async (): Promise<void> => {
      if (this.nowMs >= toMs(closingHour)) return void (state.returnMs = Infinity);
      const [breakHour = 24, breakMinutes = 0] = breaksToday[state.takenBreakCount] ?? [];
      if (this.nowMs >= toMs(breakHour)) {
        state.takenBreakCount++;
        state.returnMs = this.nowMs + breakMinutes * MINUTE_MS;
        return this.schedule(state.returnMs, callNext);
      }
      const { entry } = await store.dequeue(this.queue, { counter: name });
      if (!entry) return void this.idleCounters.push(callNext);

      const prediction = this.predictions.get(entry.id) as Prediction;
      prediction.waitedS = (this.nowMs - prediction.joinedMs) / 1000;
      this.baseline.recordCall(this.nowMs);
      state.startedMs = this.nowMs;
      this.schedule(this.nowMs + drawServiceMs(), async () => {
        state.startedMs = undefined;
        await store.complete(this.queue, entry.id, 'served');
        this.schedule(this.nowMs + HANDOVER_MS, callNext);
      });
    };
    return callNext;
  }
}

function computeErrors(name: string, predictions: Prediction[]): ClinicErrors {
  const errorsS = CLINIC_METHODS.map((method) => [
    method,
    mean(predictions, ({ estimatedS, waitedS = NaN }) => Math.abs(estimatedS[method] - waitedS)),
  ]);
  return {
    name,
    meanWaitS: mean(predictions, ({ waitedS }) => waitedS) ?? NaN,
    errorS: Object.fromEntries(errorsS) as ByMethod,
  };
}

/** The mean absolute errors of the estimates given on joining, over a new queue's first days. */
export async function measureClinicErrors(seed: number): Promise<ClinicErrors[]> {
  const fixture = await startStoreFixture();
  try {
    const settings = applySettingDefaults({ typical_service_s: TYPICAL_SERVICE_S });
    const random = randomLcg(seed);
    const runFirstDay = async (day: number): Promise<ClinicSimulation> => {
      const queue = { id: `q_clinic${day}`, workspaceId: 'ws_clinic', revisedMs: 0, settings };
      const simulation = new ClinicSimulation(fixture, queue, random);
      await simulation.runDay(getMidnightMs(day));
      return simulation;
    };
    const simulation = await runFirstDay(0);
    const firstDayCount = simulation.predictions.size;
    for (let day = 1; day < DAY_COUNT; day++) {
      await simulation.runDay(getMidnightMs(day));
    }
    const predictions = [...simulation.predictions.values()];
    const firstDays = predictions.slice(0, firstDayCount);
    for (let index = 1; index < NEW_QUEUE_COUNT; index++) {
      firstDays.push(...(await runFirstDay(DAY_COUNT + index)).predictions.values());
    }
    return [
      computeErrors('clinic, day 1', predictions.slice(0, firstDayCount)),
      computeErrors(`day 1 of ${NEW_QUEUE_COUNT} clinics`, firstDays),
      computeErrors(`clinic, days 2 to ${DAY_COUNT}`, predictions.slice(firstDayCount)),
    ];
  } finally {
    await fixture.stop();
  }
}
