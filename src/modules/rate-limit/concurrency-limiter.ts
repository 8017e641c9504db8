import type Denque from 'denque';
import { addToCount } from '../../common/add-to-count.js';
import { type PendingRequest, WorkspaceBacklog } from './workspace-backlog.js';

/** With the sweep interval and `COMMAND_TIMEOUT_MS`, a request is still answered within 2 s. */
const MAX_QUEUE_TIME_MS = 350;
const SWEEP_INTERVAL_MS = 50;
/** A rejection costs as much as a poll, and its client sends the next request at once. */
const MAX_REJECTIONS_PER_SWEEP = 50;

export interface ConcurrencyLimits {
  /** For each workspace. */
  maxRunning: number;
  /** A request is never shed unless this many of its workspace's were waiting when it arrived. */
  minBacklogToShed: number;
}

export interface SheddingPolicy {
  /** Whether several workspaces use this node. */
  isNodeShared(): boolean;
  /** Counts a rejection, and returns its error. */
  recordRejection(): Error;
}

/**
 * Bounds each workspace's running requests, so that a flood waits in its own backlog and not in
 * front of other workspaces. Waiting also slows the flood's connections, which a quick rejection
 * would not.
 */
export class ConcurrencyLimiter {
  private readonly runningCounts = new Map<string, number>();
  private readonly backlogs = new Map<string, WorkspaceBacklog>();
  private sweepTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly limits: ConcurrencyLimits,
    private readonly policy: SheddingPolicy,
  ) {}

  /** Runs `request` in the workspace's turn. `resource` is what it is about; undefined for a join. */
  async runRequest<Result>(
    workspaceId: string,
    resource: string | undefined,
    request: () => Result | Promise<Result>,
  ): Promise<Result> {
    const { runningCounts, limits } = this;
    if ((runningCounts.get(workspaceId) ?? 0) < limits.maxRunning) {
      addToCount(runningCounts, workspaceId, 1);
    } else {
      await this.waitForTurn(workspaceId, resource);
    }
    try {
      return await request();
    } finally {
      const hasCapacity = addToCount(runningCounts, workspaceId, -1) < limits.maxRunning;
      const backlog = hasCapacity ? this.backlogs.get(workspaceId) : undefined;
      (backlog?.requests.shift() ?? backlog?.sheddableRequests.shift())?.start();
    }
  }

  private waitForTurn(workspaceId: string, resource: string | undefined): Promise<void> {
    const { promise, resolve, reject }: PromiseWithResolvers<void> = Promise.withResolvers();
    const backlog = this.backlogs.getOrInsertComputed(workspaceId, () => new WorkspaceBacklog());
    const enqueuedMs = performance.now();
    const isSheddable =
      backlog.length >= this.limits.minBacklogToShed &&
      (resource === undefined || backlog.countRequest(resource, enqueuedMs));
    const start = (): void => {
      addToCount(this.runningCounts, workspaceId, 1);
      resolve();
    };
    (isSheddable ? backlog.sheddableRequests : backlog.requests).push({
      enqueuedMs,
      start,
      reject,
    });
    this.sweepTimer ??= setInterval(() => this.sweepBacklogs(), SWEEP_INTERVAL_MS).unref();
    return promise;
  }

  /**
   * Sheds the requests that have waited for `MAX_QUEUE_TIME_MS`, or starts them above the limit,
   * since the running ones may be waiting for a store that does not respond.
   */
  private sweepBacklogs(): void {
    const nowMs = performance.now();
    const isShared = this.policy.isNodeShared();
    const maxStartCount = isShared ? this.limits.maxRunning : Infinity;
    for (const [workspaceId, backlog] of this.backlogs) {
      for (const request of takeOverdue(backlog.requests, maxStartCount, nowMs)) request.start();
      const maxShedCount = isShared ? MAX_REJECTIONS_PER_SWEEP : Infinity;
      for (const request of takeOverdue(backlog.sheddableRequests, maxShedCount, nowMs)) {
        if (isShared) request.reject(this.policy.recordRejection());
        else request.start();
      }
      if (backlog.isIdle(nowMs)) this.backlogs.delete(workspaceId);
    }
    if (this.backlogs.size > 0) return;
    clearInterval(this.sweepTimer);
    this.sweepTimer = undefined;
  }
}

function* takeOverdue(
  queue: Denque<PendingRequest>,
  maxCount: number,
  nowMs: number,
): Generator<PendingRequest> {
  for (let count = 0; count < maxCount; count++) {
    const request = queue.peekFront();
    if (!request || nowMs - request.enqueuedMs < MAX_QUEUE_TIME_MS) return;
    queue.shift();
    yield request;
  }
}
