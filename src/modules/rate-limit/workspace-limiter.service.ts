import { Injectable } from '@nestjs/common';
import { ConcurrencyLimiter, type ConcurrencyLimits } from './concurrency-limiter.js';
import { LoadShedderService } from './load-shedder.service.js';

/** Each `maxRunning` is about 10 ms of work, and enough to keep this node and its stores busy. */
export const LIMITS_BY_REQUEST_CLASS = {
  /** Mints and status reads, which share script calls. */
  poll: { maxRunning: 128, minBacklogToShed: 0 },
  /** Any other request that an end user or a desk causes: one script call, and no query. */
  user: { maxRunning: 32, minBacklogToShed: 256 },
  management: { maxRunning: 4, minBacklogToShed: 256 },
} satisfies Record<string, ConcurrencyLimits>;

export type RequestClass = keyof typeof LIMITS_BY_REQUEST_CLASS;

/** The node counts as shared for this long after consecutive requests of different workspaces. */
const SHARED_NODE_TTL_MS = 60_000;

/** Keeps one workspace's flood of requests from delaying those of others. */
@Injectable()
export class WorkspaceLimiterService {
  private readonly limiters: Record<RequestClass, ConcurrencyLimiter>;
  private lastWorkspaceId: string | undefined;
  private sharedUntilMs = 0;

  constructor(loadShedder: LoadShedderService) {
    const policy = {
      isNodeShared: () => this.isNodeShared(),
      recordRejection: () => loadShedder.recordFloodRejection(),
    };
    const { poll, user, management } = LIMITS_BY_REQUEST_CLASS;
    this.limiters = {
      poll: new ConcurrencyLimiter(poll, policy),
      user: new ConcurrencyLimiter(user, policy),
      management: new ConcurrencyLimiter(management, policy),
    };
  }

  /** Runs `poll` in the workspace's turn. `ticketKey` is undefined for a join. */
  runPoll<Result>(
    workspaceId: string,
    ticketKey: string | undefined,
    poll: () => Promise<Result>,
  ): Promise<Result> {
    this.recordWorkspace(workspaceId);
    return this.limiters.poll.runRequest(workspaceId, ticketKey, poll);
  }

  /** Like `runPoll`, but with no limit on a node that serves one workspace. */
  async runRequest(
    requestClass: RequestClass,
    workspaceId: string,
    url: string,
    handle: () => unknown,
  ): Promise<void> {
    this.recordWorkspace(workspaceId);
    const limiter = this.limiters[requestClass];
    await (this.isNodeShared() ? limiter.runRequest(workspaceId, url, handle) : handle());
  }

  private recordWorkspace(workspaceId: string): void {
    if ((this.lastWorkspaceId ?? workspaceId) !== workspaceId) {
      this.sharedUntilMs = performance.now() + SHARED_NODE_TTL_MS;
    }
    this.lastWorkspaceId = workspaceId;
  }

  private isNodeShared(): boolean {
    return performance.now() < this.sharedUntilMs;
  }
}
