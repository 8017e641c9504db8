import type { SseWriter } from '../../../common/sse-writer.js';
import type { Authorization } from '../../auth/principal.js';
import { buildPostHeaders } from '../delivery/delivery-executor.service.js';
import { buildWalkInHeaders } from '../delivery/signatures.js';
import { buildSignatureHeaders } from '../endpoints/signing.js';
import type {
  QueueType,
  StreamMessageDto,
  StreamSubscriptionDto,
} from './dto/stream-message.dto.js';

/**
 * The pub/sub message from the node that routes an event to the nodes with subscribers. Nodes of
 * different versions exchange it during a rolling upgrade, so its field names must not change.
 */
export interface ForwardedEvent {
  workspace: string;
  line: QueueType;
  id: string;
  type: string;
  body: string;
  /** Set for a `notify` delivery, which is already signed with the ticket's own secret. */
  notify?: { path: string; headers: Record<string, string> };
}

/** One open stream. It signs events itself, so its secret never passes through Redis. */
export class StreamSubscriber {
  /** The end of a promise chain that serializes operations, so that events stay in order. */
  pendingOperation: Promise<unknown> = Promise.resolve();

  constructor(
    readonly id: string,
    readonly subscription: StreamSubscriptionDto,
    readonly authorization: Authorization,
    private readonly writer: SseWriter,
  ) {}

  sendSubscription(): void {
    this.sendMessage({ listening: this.subscription });
  }

  sendEvent({ line: queueType, id, type, body, notify }: ForwardedEvent): void {
    const { lines: queueTypes, signing_secret: secret } = this.subscription;
    if (!queueTypes.includes(queueType)) return;
    const signatureHeaders =
      notify?.headers ??
      (queueType === 'walk_in'
        ? buildWalkInHeaders(secret, id, body)
        : buildSignatureHeaders([secret], id, body));
    this.sendMessage({
      request: {
        event: type,
        headers: buildPostHeaders(signatureHeaders),
        body,
        notify_path: notify?.path,
      },
    });
  }

  sendKeepAlive(): void {
    this.writer.sendKeepAlive();
  }

  /** Discards buffered events, because a stalled client would never read them. */
  close(): void {
    this.writer.destroy();
  }

  private sendMessage(message: StreamMessageDto): void {
    this.writer.send(message);
  }
}
