import type { ServerResponse } from 'node:http';
import { SseWriter } from '../../../common/sse-writer.js';
import type { TicketStatusResponseDto } from './dto/ticket-status.dto.js';

/** Well below the 60 s after which proxies commonly close an idle connection. */
const KEEP_ALIVE_INTERVAL_MS = 20_000;
/** The ETA changes continuously, so alone it causes an event only above this relative change. */
const MIN_ETA_CHANGE_RATIO = 0.05;

/** One client's stream of ticket statuses. */
export class StatusStream {
  private readonly writer: SseWriter;
  private lastStatus: TicketStatusResponseDto | undefined;
  private lastWriteMs = 0;

  constructor(private readonly response: ServerResponse) {
    this.writer = new SseWriter(response);
  }

  get isClosed(): boolean {
    return this.response.writableEnded || this.response.req.socket.destroyed;
  }

  onClose(handler: () => void): void {
    this.response.once('close', handler);
  }

  /** Sends `status` if it has changed. The state `expired` ends the stream. */
  update(status: TicketStatusResponseDto): void {
    if (!this.lastStatus || hasStatusChanged(this.lastStatus, status)) {
      this.lastStatus = status;
      this.lastWriteMs = performance.now();
      this.writer.send(status);
    }
    if (status.state === 'expired') this.end();
  }

  /** `nowMs` is from `performance.now()`. */
  sendKeepAliveIfDue(nowMs: number): void {
    if (nowMs - this.lastWriteMs <= KEEP_ALIVE_INTERVAL_MS || this.isClosed) return;
    this.lastWriteMs = nowMs;
    this.writer.sendKeepAlive();
  }

  end(): void {
    this.writer.end();
  }
}

function hasStatusChanged(
  previous: TicketStatusResponseDto,
  current: TicketStatusResponseDto,
): boolean {
  const [previousEtaS, currentEtaS] = [previous.eta_seconds ?? 0, current.eta_seconds ?? 0];
  return (
    previous.state !== current.state ||
    previous.position !== current.position ||
    previous.claim_deadline !== current.claim_deadline ||
    previous.opens_at !== current.opens_at ||
    previous.retry_after !== current.retry_after ||
    Math.abs(currentEtaS - previousEtaS) > previousEtaS * MIN_ETA_CHANGE_RATIO
  );
}
