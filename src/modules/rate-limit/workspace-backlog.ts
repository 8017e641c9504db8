import Denque from 'denque';

/** A page, its backend and a claim may each poll one ticket within a second. */
const MAX_REQUESTS_PER_WINDOW = 3;
const WINDOW_MS = 1000;

export interface PendingRequest {
  enqueuedMs: number;
  start(): void;
  reject(error: Error): void;
}

/** One workspace's requests that wait for their turn. */
export class WorkspaceBacklog {
  readonly requests = new Denque<PendingRequest>();
  /** These go last: joins, and requests that are more frequent than any `retry_after` allows. */
  readonly sheddableRequests = new Denque<PendingRequest>();
  private readonly countsByResource = new Map<string, number>();
  private windowEndMs = 0;

  get length(): number {
    return this.requests.length + this.sheddableRequests.length;
  }

  /** Counts a request for `resource`, and returns whether it exceeds `MAX_REQUESTS_PER_WINDOW`. */
  countRequest(resource: string, nowMs: number): boolean {
    if (nowMs >= this.windowEndMs) {
      this.countsByResource.clear();
      this.windowEndMs = nowMs + WINDOW_MS;
    }
    const count = (this.countsByResource.get(resource) ?? 0) + 1;
    this.countsByResource.set(resource, count);
    return count > MAX_REQUESTS_PER_WINDOW;
  }

  /** Whether it holds neither a request nor a current count. */
  isIdle(nowMs: number): boolean {
    return this.length === 0 && nowMs >= this.windowEndMs;
  }
}
