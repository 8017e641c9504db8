import { setTimeout as delay } from 'node:timers/promises';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { type Dispatcher, request } from 'undici';
import { TIMEOUT_MS } from '../infrastructure/http-client/response-handler.js';
import type {
  StreamMessageDto,
  StreamSubscriptionDto,
  ForwardedRequestDto,
} from '../modules/webhooks/stream/dto/stream-message.dto.js';
import { readEnvironment } from '../infrastructure/config/read-settings.js';
import { StartupError } from '../common/errors/startup-error.js';
import type { ListenOptions } from './arguments.js';
import { type ListenConfig, resolveListenConfig } from './listen-config.js';

/** The server sends a keepalive every 5 s. */
const IDLE_TIMEOUT_MS = 20_000;
const RECONNECT_DELAY_MS = 1000;

/** Forwards events until the server rejects it. Reconnects only if it has connected before. */
export async function runListenCommand(options: ListenOptions): Promise<never> {
  const config = resolveListenConfig(options, readEnvironment());
  for (let hasConnected = false; ; await delay(RECONNECT_DELAY_MS)) {
    let isConnected = false;
    try {
      for await (const { listening, request } of readMessages(await connect(config))) {
        if (listening)
          console.log(
            hasConnected ? prefixTimestamp('Connected again.') : formatBanner(listening, config),
          );
        hasConnected = isConnected = true;
        if (request && (request.notify_path || !options.notifyOnly))
          console.log(
            prefixTimestamp(`${request.event.padEnd(22)}${await forwardEvent(request, config)}`),
          );
      }
    } catch (error) {
      if (error instanceof StartupError) throw error;
      if (!hasConnected) {
        throw new StartupError(
          `${config.source.origin} cannot be reached: ${describeError(error)}`,
        );
      }
    }
    if (isConnected)
      console.log(prefixTimestamp('Disconnected. Events are not forwarded until it reconnects.'));
  }
}

async function connect({ source, key }: ListenConfig): Promise<Dispatcher.ResponseData['body']> {
  const { statusCode, headers, body } = await request(source, {
    headers: { authorization: `Bearer ${key}` },
    headersTimeout: IDLE_TIMEOUT_MS,
    bodyTimeout: IDLE_TIMEOUT_MS,
  });
  if (statusCode === 200 && headers['content-type']?.includes('event-stream')) return body;
  const errorBody = (await body.json().catch(() => null)) as {
    error?: { message?: string };
  } | null;
  const reason = `responded with status ${statusCode}. ${errorBody?.error?.message ?? 'It may not be an Anteroom server.'}`;
  throw statusCode >= 500
    ? new Error(`it ${reason}`)
    : new StartupError(`${source.origin} ${reason}`);
}

async function* readMessages(
  body: Dispatcher.ResponseData['body'],
): AsyncGenerator<StreamMessageDto> {
  const events = ReadableStream.from(body)
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream());
  for await (const { data } of events) yield JSON.parse(data) as StreamMessageDto;
}

/** POSTs the event to `target` without retries, and returns the outcome as text. */
async function forwardEvent(
  forwarded: ForwardedRequestDto,
  { target }: ListenConfig,
): Promise<string> {
  const { headers, body, notify_path } = forwarded;
  const url = notify_path ? target.origin + notify_path : target;
  const startedMs = performance.now();
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const reply = await request(url, { method: 'POST', headers, body, signal });
    await reply.body.dump();
    return `${reply.statusCode} in ${Math.round(performance.now() - startedMs)} ms`;
  } catch (error) {
    return `failed: ${signal.aborted ? `no reply within ${TIMEOUT_MS / 1000} s` : describeError(error)}`;
  }
}

function formatBanner(
  { workspace_id, signing_secret, lines }: StreamSubscriptionDto,
  config: ListenConfig,
): string {
  return [
    `Forwarding the events of ${workspace_id} to ${config.target.href}`,
    ...(lines.includes('walk_in')
      ? []
      : ['Walk-in events are omitted: they require queues:manage.']),
    `Signing secret: ${signing_secret}`,
  ].join('\n');
}

function prefixTimestamp(text: string): string {
  return `${new Date().toTimeString().slice(0, 8)}  ${text}`;
}

/** A host with several addresses fails with an AggregateError, which has a code and no message. */
function describeError(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return message || String(code);
}
