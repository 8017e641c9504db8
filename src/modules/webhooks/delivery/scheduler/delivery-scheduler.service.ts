import { Injectable } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { MetricsRegistry } from '../../../../infrastructure/metrics/metrics.registry.js';
import { DeliveryExecutorService } from '../delivery-executor.service.js';
import type { DeliveryOutcome } from '../delivery.js';
import {
  DestinationQueue,
  type DeliveryTask,
  URGENT_EXTRA_CONCURRENCY,
} from './destination-queue.js';

/** Concurrent attempts per workspace, which could otherwise use a separate URL for each ticket. */
const WORKSPACE_CONCURRENCY = 512;
const SHED_BATCH_SIZE = 2000;
/**
 * An unresponsive queue may always have one attempt in flight. Further attempts start at this
 * interval across the node: each costs a TLS handshake, and hundreds at once would delay all other
 * work.
 */
const RAMP_UP_INTERVAL_MS = 25;

/** One workspace's destination queues and task counts on this node. */
interface WorkspaceQueues {
  id: string;
  queues: Map<string, DestinationQueue>;
  waitingCount: number;
  inFlightCount: number;
  /** Queues that are blocked by `WORKSPACE_CONCURRENCY`, in FIFO order. */
  blockedQueueKeys: Set<string>;
}

/** Keeps one queue per destination, so that a slow receiver delays only its own deliveries. */
@Injectable()
export class DeliverySchedulerService {
  private readonly workspaces = new Map<string, WorkspaceQueues>();
  private waitingCount = 0;
  /**
   * Queues that wait for the ramp-up timer, in FIFO order, with a function that starts one attempt.
   */
  private readonly throttledQueues = new Map<DestinationQueue, () => void>();
  private rampUpTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly executor: DeliveryExecutorService,
    metrics: MetricsRegistry,
  ) {
    const gauge: Gauge = new Gauge({
      name: 'anteroom_deliveries_waiting',
      help: 'Webhook deliveries queued on this node for an attempt.',
      registers: [metrics],
      collect: () => gauge.set(this.waitingCount),
    });
  }

  add(queueKey: string, task: DeliveryTask): void {
    const id = task.delivery.workspaceId;
    let workspace = this.workspaces.get(id);
    if (!workspace) {
      workspace = {
        id,
        queues: new Map(),
        waitingCount: 0,
        inFlightCount: 0,
        blockedQueueKeys: new Set(),
      };
      this.workspaces.set(id, workspace);
    }
    if (!workspace.queues.has(queueKey)) workspace.queues.set(queueKey, new DestinationQueue());
    this.updateQueue(workspace, queueKey, (queue) => queue.add(task));
  }

  getWaitingCount(workspaceId: string, queueKey: string): number {
    return this.workspaces.get(workspaceId)?.queues.get(queueKey)?.waitingCount ?? 0;
  }

  /** Ends the unsent tasks of `owner` with the status `released`. */
  releaseTasks(owner: object): void {
    for (const workspace of this.workspaces.values()) {
      for (const queueKey of workspace.queues.keys())
        this.updateQueue(workspace, queueKey, (queue) => queue.releaseTasks(owner));
    }
  }

  /**
   * Applies `mutate` to a queue, starts the attempts that the limits allow, and updates the counts.
   * `rampUpAllowance` is the number of attempts that may start although the queue is unresponsive.
   */
  private updateQueue(
    workspace: WorkspaceQueues,
    queueKey: string,
    mutate?: (queue: DestinationQueue) => void,
    rampUpAllowance = 0,
  ): void {
    const queue = workspace.queues.get(queueKey) as DestinationQueue;
    const previousWaitingCount = queue.waitingCount;
    mutate?.(queue);
    while (workspace.inFlightCount < WORKSPACE_CONCURRENCY + URGENT_EXTRA_CONCURRENCY) {
      const isThrottled = !queue.isResponsive && queue.inFlightCount > 0 && rampUpAllowance-- <= 0;
      const task = queue.takeNext(isThrottled || workspace.inFlightCount >= WORKSPACE_CONCURRENCY);
      if (!task) {
        if (isThrottled && queue.waitingCount > 0) this.throttleRampUp(workspace, queueKey, queue);
        break;
      }
      workspace.inFlightCount++;
      void this.executor
        .executeAttempt(task.delivery)
        .then((outcome) => this.finishTask(workspace, queueKey, task, outcome));
    }
    workspace.waitingCount += queue.waitingCount - previousWaitingCount;
    this.waitingCount += queue.waitingCount - previousWaitingCount;

    if (queue.waitingCount > 0 && workspace.inFlightCount >= WORKSPACE_CONCURRENCY)
      workspace.blockedQueueKeys.add(queueKey);
    if (queue.waitingCount === 0 && queue.inFlightCount === 0) {
      this.throttledQueues.delete(queue);
      workspace.blockedQueueKeys.delete(queueKey);
      workspace.queues.delete(queueKey);
      if (workspace.queues.size === 0) this.workspaces.delete(workspace.id);
    }
  }

  private throttleRampUp(
    workspace: WorkspaceQueues,
    queueKey: string,
    queue: DestinationQueue,
  ): void {
    if (this.throttledQueues.has(queue)) return;
    this.throttledQueues.set(queue, () => this.updateQueue(workspace, queueKey, undefined, 1));
    this.rampUpTimer ??= setInterval(() => this.startNextThrottled(), RAMP_UP_INTERVAL_MS).unref();
  }

  private startNextThrottled(): void {
    for (const [queue, startAttempt] of this.throttledQueues) {
      this.throttledQueues.delete(queue);
      return startAttempt();
    }
    clearInterval(this.rampUpTimer);
    this.rampUpTimer = undefined;
  }

  private finishTask(
    workspace: WorkspaceQueues,
    queueKey: string,
    task: DeliveryTask,
    outcome: DeliveryOutcome,
  ): void {
    workspace.inFlightCount--;
    for (const blockedKey of workspace.blockedQueueKeys) {
      if (workspace.inFlightCount >= WORKSPACE_CONCURRENCY) break;
      workspace.blockedQueueKeys.delete(blockedKey);
      this.updateQueue(workspace, blockedKey);
    }
    this.updateQueue(workspace, queueKey, (queue) => queue.finishTask(task, outcome));
    task.onOutcome(outcome);
  }

  /** Fails a batch of the oldest tasks of the workspace that has most. Requires a waiting task. */
  shedBacklog(): void {
    const workspace = [...this.workspaces.values()].reduce((a, b) =>
      b.waitingCount > a.waitingCount ? b : a,
    );
    const longestFirst = [...workspace.queues].sort(
      ([, a], [, b]) => b.waitingCount - a.waitingCount,
    );
    const targetCount = this.waitingCount - Math.min(SHED_BATCH_SIZE, workspace.waitingCount >> 1);
    for (const [queueKey] of longestFirst) {
      if (this.waitingCount <= targetCount) break;
      this.updateQueue(workspace, queueKey, (queue) =>
        queue.shedOldest(this.waitingCount - targetCount),
      );
    }
  }
}
