export interface ModelSettings {
  ttlS: number;
  heartbeatS: number | null;
  confirmationS: number | null;
  positionsWithin: number | null;
}

interface ModelEntry {
  id: string;
  state: string;
  priority: number;
  counter?: string;
  outcome?: string;
  joinedMs: number;
  lastHeartbeatMs: number;
  confirmByMs?: number;
  /** The events expected for this entry, in order. */
  messages: string[];
}

/** A reference model of a walk-in queue: an array that emits every event immediately. */
export class WalkInModel {
  readonly entries = new Map<string, ModelEntry>();
  queued: ModelEntry[] = [];

  constructor(
    private readonly settings: ModelSettings,
    public nowMs: number,
  ) {}

  join(id: string, priority: number, to: 'front' | 'back' = 'back') {
    const entry = { id, priority, state: 'new', joinedMs: 0, lastHeartbeatMs: 0, messages: [] };
    this.entries.set(id, entry);
    return this.requeue(id, to);
  }

  dequeue(counter: string | undefined, id = this.queued[0]?.id) {
    if (!id) return 'done';
    return this.applyIfQueued(id, (entry) => {
      const previous = this.listServing().find((other) => other.counter === counter);
      if (previous) previous.outcome = 'served';
      entry.counter = counter;
      this.finish(entry, 'dequeued', 'dequeued');
    });
  }

  listServing() {
    return [...this.entries.values()].filter(
      ({ state, counter, outcome }) => state === 'dequeued' && counter && !outcome,
    );
  }

  recall(id: string) {
    const entry = this.entries.get(id)!;
    if (entry.state !== 'dequeued' || entry.outcome) return 'invalid_state';
    this.emitEvent(entry, 'dequeued true');
    return 'done';
  }

  complete(id: string, outcome: string) {
    const entry = this.entries.get(id)!;
    if (entry.state !== 'dequeued') return 'invalid_state';
    entry.outcome = outcome;
    return 'done';
  }

  /** The source's part of a transfer. The target's is a `join`. */
  transferOut(id: string) {
    const entry = this.entries.get(id)!;
    if (entry.state === 'transferred') return 'repeated';
    if (entry.state !== 'dequeued') {
      return this.applyIfQueued(id, () => this.finish(entry, 'transferred'));
    }
    entry.state = 'transferred';
    return 'done';
  }

  leave(id: string) {
    this.applyIfQueued(id, (entry) => this.finish(entry, 'left'));
    return 'done';
  }

  heartbeat(id: string) {
    return this.applyIfQueued(id, (entry) => (entry.lastHeartbeatMs = this.nowMs));
  }

  confirm(id: string) {
    if (this.entries.get(id)!.state === 'waiting') return 'not_confirmable';
    return this.applyIfQueued(id, (entry) =>
      Object.assign(entry, {
        state: 'confirmed',
        lastHeartbeatMs: this.nowMs,
        confirmByMs: undefined,
      }),
    );
  }

  requeue(id: string, to: 'front' | 'back') {
    const entry = this.entries.get(id)!;
    if (entry.state === 'left' || entry.state === 'transferred') return 'gone';
    const peers = this.queued.filter(({ priority }) => priority === entry.priority);
    if (peers.at(to === 'front' ? 0 : -1) === entry) return 'done';
    const resetTimeouts = {
      joinedMs: this.nowMs,
      lastHeartbeatMs: this.nowMs,
      confirmByMs: undefined,
    };
    Object.assign(entry, resetTimeouts, {
      state: 'waiting',
      counter: undefined,
      outcome: undefined,
    });
    const others = this.queued.filter((other) => other !== entry);
    const queued = to === 'front' ? [entry, ...others] : [...others, entry];
    this.setOrder(queued.sort((a, b) => b.priority - a.priority));
    this.requestConfirmation();
    return 'done';
  }

  get nextDeadlineMs() {
    return this.listDeadlines()[0]?.atMs ?? Infinity;
  }

  expireDue() {
    for (let due; (due = this.listDeadlines()[0]) && due.atMs <= this.nowMs;) {
      this.finish(due.entry, 'expired', `expired ${due.reason}`);
    }
    this.requestConfirmation();
  }

  private listDeadlines() {
    const { ttlS, heartbeatS } = this.settings;
    return this.queued
      .flatMap((entry) => [
        { entry, reason: 'ttl', atMs: entry.joinedMs + ttlS * 1000 },
        {
          entry,
          reason: 'heartbeat',
          atMs: entry.lastHeartbeatMs + (heartbeatS ?? Infinity) * 1000,
        },
        { entry, reason: 'confirmation_timeout', atMs: entry.confirmByMs ?? Infinity },
      ])
      .sort((a, b) => a.atMs - b.atMs || (a.entry.id < b.entry.id ? -1 : 1));
  }

  private applyIfQueued(id: string, apply: (entry: ModelEntry) => unknown) {
    const entry = this.queued.find((other) => other.id === id);
    if (!entry) return 'gone';
    apply(entry);
    this.requestConfirmation();
    return 'done';
  }

  private finish(entry: ModelEntry, state: string, message?: string) {
    entry.state = state;
    if (message) this.emitEvent(entry, message);
    this.setOrder(this.queued.filter((other) => other !== entry));
  }

  private setOrder(queued: ModelEntry[]) {
    for (const [index, entry] of queued
      .slice(0, this.settings.positionsWithin ?? Infinity)
      .entries()) {
      if (index < this.queued.indexOf(entry))
        this.emitEvent(entry, `position_changed ${index + 1}`);
    }
    this.queued = queued;
  }

  private requestConfirmation() {
    const [first] = this.queued;
    if (!this.settings.confirmationS || first?.state !== 'waiting') return;
    first.state = 'confirmation_required';
    first.confirmByMs = Math.ceil(this.nowMs / 1000 + this.settings.confirmationS) * 1000;
    this.emitEvent(first, `confirmation_required ${first.confirmByMs}`);
  }

  private emitEvent(entry: ModelEntry, message: string) {
    entry.messages.push(`${message} at ${this.nowMs}`);
  }
}
