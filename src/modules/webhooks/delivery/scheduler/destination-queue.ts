import Denque from 'denque';
import type { EventPolicy } from '../event-policy.js';
import {
  type Delivery,
  COALESCE_BACKLOG_SIZE,
  MAX_BACKLOG_SIZE,
  type DeliveryOutcome,
} from '../delivery.js';

/** `onOutcome` is called at most once: by the queue if it drops the task, or else by its taker. */
export interface QueuedTask {
  /** Tasks with the same key are sent in order, each after the previous one has finished. */
  orderingKey: string;
  policy: EventPolicy;
  /** The object that added the task, and can take it back with `releaseTasks`. */
  owner: object;
  onOutcome(outcome: DeliveryOutcome): void;
}

/** A delivery that is queued for an attempt. */
export interface DeliveryTask extends QueuedTask {
  delivery: Delivery;
}

/** The tasks that share an `orderingKey`. */
interface OrderingGroup<Task> {
  key: string;
  tasks: Task[];
  inFlightCount: number;
  isInNormalPriority: boolean;
}

/** Concurrent attempts per queue. The limit grows by 1 per response, and halves on a timeout. */
const CONCURRENCY_LIMIT = { min: 4, initial: 8, max: 64 };
/** Concurrency above the queue and workspace limits, which only `urgent` tasks may use. */
export const URGENT_EXTRA_CONCURRENCY = 64;

const canCoalesce = (task: QueuedTask): boolean => task.policy.canCoalesce;
const isHighPriority = ({ policy }: QueuedTask): boolean => policy.priority === 'high';

/** One destination's tasks: decides which is sent next, and which are dropped under backlog. */
export class DestinationQueue<Task extends QueuedTask = DeliveryTask> {
  waitingCount = 0;
  inFlightCount = 0;
  /** Whether the last attempt received a response. */
  isResponsive = false;
  private concurrencyLimit = CONCURRENCY_LIMIT.initial;
  private hasCoalesced = false;
  private readonly groups = new Map<string, OrderingGroup<Task>>();
  /** Groups that were ready when they were added. One that is not ready when taken is skipped. */
  private readonly normalPriority = new Denque<OrderingGroup<Task>>();
  /** The groups in `normalPriority` that have a `high` task, so that those bypass the backlog. */
  private readonly highPriority = new Denque<OrderingGroup<Task>>([], {
    capacity: COALESCE_BACKLOG_SIZE,
  });
  private readonly urgentPriority = new Denque<OrderingGroup<Task>>();

  add(task: Task): void {
    let group = this.groups.get(task.orderingKey);
    if (!group) {
      group = { key: task.orderingKey, tasks: [], inFlightCount: 0, isInNormalPriority: false };
      this.groups.set(group.key, group);
    }
    const isBacklogged = this.waitingCount >= COALESCE_BACKLOG_SIZE;
    if (task.policy.priority === 'urgent' || (isBacklogged && canCoalesce(task))) {
      this.dropTasks(group, 'superseded', canCoalesce);
    }
    // `push` would allocate capacity for 17 elements, and most groups hold only one task.
    if (group.tasks.length === 0) group.tasks = [task];
    else group.tasks.push(task);
    this.waitingCount++;
    this.updateReadiness(group);

    if (isBacklogged && !this.hasCoalesced) this.coalesceTasks();
    if (this.waitingCount > MAX_BACKLOG_SIZE) this.shedOldest(1);
  }

  /** Returns the next task that may be sent, if any. The caller must pass it to `finishTask`. */
  takeNext(onlyUrgent = false): Task | undefined {
    while (this.inFlightCount < this.concurrencyLimit + URGENT_EXTRA_CONCURRENCY) {
      const hasCapacity = !onlyUrgent && this.inFlightCount < this.concurrencyLimit;
      const group =
        this.urgentPriority.shift() ??
        (hasCapacity ? (this.highPriority.shift() ?? this.shiftNormalPriority()) : undefined);
      if (!group) break;
      if (!isReady(group)) {
        this.updateReadiness(group);
        continue;
      }
      const task = group.tasks.shift();
      this.waitingCount--;
      this.inFlightCount++;
      group.inFlightCount++;
      this.updateReadiness(group);
      if (this.waitingCount < COALESCE_BACKLOG_SIZE / 2) this.hasCoalesced = false;
      return task;
    }
    return undefined;
  }

  finishTask(task: Task, { attempt }: DeliveryOutcome): void {
    if (attempt) this.isResponsive = attempt.error === null;
    if (attempt?.error === 'timeout')
      this.concurrencyLimit = Math.max(CONCURRENCY_LIMIT.min, this.concurrencyLimit >> 1);
    else if (attempt?.status_code)
      this.concurrencyLimit = Math.min(CONCURRENCY_LIMIT.max, this.concurrencyLimit + 1);
    const group = this.groups.get(task.orderingKey) as OrderingGroup<Task>;
    this.inFlightCount--;
    group.inFlightCount--;
    this.updateReadiness(group);
  }

  releaseTasks(owner: object): void {
    for (const group of this.groups.values()) {
      this.dropTasks(group, 'released', (task) => task.owner === owner);
      this.updateReadiness(group);
    }
  }

  /** Fails the `count` tasks that have waited longest. */
  shedOldest(count: number): void {
    const targetCount = Math.max(0, this.waitingCount - count);
    while (this.waitingCount > targetCount) {
      const group = this.shiftNormalPriority() ?? this.findLargestGroup();
      const [oldest] = group.tasks;
      this.dropTasks(group, 'failed', (task) => task === oldest);
      this.updateReadiness(group);
    }
  }

  /** Keeps only the newest `canCoalesce` task of each group. `add` maintains this afterwards. */
  private coalesceTasks(): void {
    this.hasCoalesced = true;
    for (const group of this.groups.values()) {
      const newest = group.tasks.findLast(canCoalesce);
      this.dropTasks(group, 'superseded', (task) => canCoalesce(task) && task !== newest);
    }
  }

  private dropTasks(
    group: OrderingGroup<Task>,
    status: DeliveryOutcome['status'],
    predicate: (task: Task) => boolean,
  ): void {
    const dropped = group.tasks.filter(predicate);
    if (dropped.length === 0) return;
    group.tasks = group.tasks.filter((task) => !predicate(task));
    this.waitingCount -= dropped.length;
    for (const task of dropped) task.onOutcome({ status });
  }

  /** Enqueues the group by priority if it is ready, and deletes it if it is empty. */
  private updateReadiness(group: OrderingGroup<Task>): void {
    if (!isReady(group)) {
      const isEmpty = group.tasks.length === 0 && group.inFlightCount === 0;
      if (isEmpty && this.groups.get(group.key) === group) this.groups.delete(group.key);
    } else if (group.tasks.some((task) => task.policy.priority === 'urgent')) {
      this.urgentPriority.push(group);
    } else {
      if (group.tasks.some(isHighPriority)) this.highPriority.push(group);
      if (!group.isInNormalPriority) this.normalPriority.push(group);
      group.isInNormalPriority = true;
    }
  }

  private shiftNormalPriority(): OrderingGroup<Task> | undefined {
    const group = this.normalPriority.shift();
    if (group) group.isInNormalPriority = false;
    return group;
  }

  private findLargestGroup(): OrderingGroup<Task> {
    return [...this.groups.values()].reduce((a, b) => (b.tasks.length > a.tasks.length ? b : a));
  }
}

function isReady({ tasks: [first], inFlightCount }: OrderingGroup<QueuedTask>): boolean {
  return first !== undefined && (inFlightCount === 0 || first.policy.priority === 'urgent');
}
