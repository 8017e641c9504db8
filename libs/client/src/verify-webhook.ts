import { AnteroomError } from './error.js';
import type { WebhookEvent } from './events.js';

export interface VerifyOptions {
  /** The maximum difference between a delivery's signed time and the current time. The default is 300. */
  toleranceS?: number;
  /** Rejects a delivery with no `webhook-timestamp`, which only an endpoint's deliveries have. */
  requireTimestamp?: boolean;
}

type HeaderSource = Pick<Headers, 'get'> | Record<string, string | string[] | undefined>;
type Bytes = Uint8Array<ArrayBuffer>;

const encoder = new TextEncoder();

/**
 * Returns the delivery's event if one of the secrets signed it. `body` is the raw text or bytes of
 * the request. Rejects with the code `invalid_signature`, `invalid_payload` or `invalid_argument`.
 */
export async function verifyWebhook(
  body: string | Uint8Array | ArrayBuffer,
  headers: HeaderSource,
  secret: string | string[],
  options?: VerifyOptions,
): Promise<WebhookEvent> {
  const { toleranceS = 300, requireTimestamp = false } = options ?? {};
  const secrets = normalizeSecrets(secret);
  const bodyBytes = toBytes(body);
  if (typeof headers !== 'object' || headers === null)
    throw createArgumentError('the request headers');
  if (typeof toleranceS !== 'number' || !(toleranceS >= 0))
    throw createArgumentError('a toleranceS of 0 or more');
  const isRecent = (timeS: number): boolean => Math.abs(Date.now() / 1000 - timeS) <= toleranceS;
  const readHeader = (name: string): string => getHeader(headers, name);
  const readRecentTimestamp = (name: string): string => {
    const timestamp = readHeader(name);
    if (timestamp && isRecent(Number(timestamp))) return timestamp;
    throw createSignatureError(`${name} is missing, or more than ${toleranceS} s from now.`);
  };
  /** The text that is signed before the body. It has the time of the attempt, or is empty. */
  let prefix = '';
  let keys: Bytes[], signatures: Bytes[];

  if (readHeader('webhook-signature') !== '' || requireTimestamp) {
    prefix = `${readHeader('webhook-id')}.${readRecentTimestamp('webhook-timestamp')}.`;
    keys = secrets.map((candidate) => decodeBase64(candidate.replace(/^whsec_/, '')));
    signatures = (readHeader('webhook-signature').match(/(?<=^v1,| v1,)\S+/g) ?? []).map(
      decodeBase64,
    );
  } else {
    let value = readHeader('x-anteroom-signature');
    if (value) prefix = `${readRecentTimestamp('x-anteroom-timestamp')}.`;
    value ||= readHeader('x-signature-256') || readHeader('x-linie-signature');
    if (!value) throw createSignatureError('The delivery is not signed.');
    keys = secrets.map((candidate) => encoder.encode(candidate));
    signatures = (value.match(/(?<=^sha256=)[\da-f]{64}$/g) ?? []).map(decodeHex);
  }

  const signedBytes = new Uint8Array([...encoder.encode(prefix), ...bodyBytes]);
  if (!(await hasValidSignature(keys, signatures, signedBytes)))
    throw createSignatureError('The signature does not match this body and secret.');

  const event = parseEvent(bodyBytes);
  // Otherwise a delivery could be replayed at any age, without the headers that sign its time.
  const eventMs = 'timestamp' in event ? event.timestamp : Date.parse(event.occurred_at);
  if (!prefix && !Number.isNaN(eventMs) && !isRecent(eventMs / 1000))
    throw createSignatureError(`The time in the body is more than ${toleranceS} s from now.`);
  return event;
}

async function hasValidSignature(
  keys: Bytes[],
  signatures: Bytes[],
  signedBytes: Bytes,
): Promise<boolean> {
  for (const bytes of keys.filter(({ length }) => length > 0)) {
    const algorithm = { name: 'HMAC', hash: 'SHA-256' };
    const key = await crypto.subtle.importKey('raw', bytes, algorithm, false, ['verify']);
    for (const signature of signatures) {
      // Web Crypto compares in constant time.
      if (await crypto.subtle.verify('HMAC', key, signature, signedBytes)) return true;
    }
  }
  return false;
}

/** A secret from a file often has whitespace around it, but a user-chosen one may really have some. */
function normalizeSecrets(secret: unknown): string[] {
  const secrets = [secret]
    .flat()
    .map((value) => (ArrayBuffer.isView(value) ? new TextDecoder().decode(toBytes(value)) : value))
    .filter((value): value is string => typeof value === 'string' && value !== '');
  if (secrets.length === 0) throw createArgumentError('a secret');
  return [...new Set(secrets.flatMap((value) => [value, value.trim()]))];
}

function toBytes(body: unknown): Bytes {
  if (typeof body === 'string') return encoder.encode(body);
  if (ArrayBuffer.isView(body))
    return new Uint8Array(body.buffer, body.byteOffset, body.byteLength).slice();
  // `instanceof` would miss a buffer from another realm.
  if (Object.prototype.toString.call(body) === '[object ArrayBuffer]')
    return new Uint8Array(body as ArrayBuffer);
  throw createArgumentError('the raw body, not parsed JSON');
}

function parseEvent(bytes: Bytes): WebhookEvent {
  try {
    const event = JSON.parse(new TextDecoder().decode(bytes)) as WebhookEvent;
    if (typeof event === 'object' && event !== null) return event;
  } catch {
    // Reported below.
  }
  throw new AnteroomError('invalid_payload', 'The signed body is not a JSON object.');
}

function getHeader(headers: HeaderSource, name: string): string {
  if (typeof headers.get === 'function') return String(headers.get(name) ?? '');
  return String(Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1] ?? '');
}

/** Returns an empty array if `text` is not valid base64. */
function decodeBase64(text: string): Bytes {
  try {
    return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  } catch {
    return new Uint8Array();
  }
}

function decodeHex(text: string): Bytes {
  return Uint8Array.from(text.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

function createSignatureError(message: string): AnteroomError {
  return new AnteroomError('invalid_signature', message);
}

function createArgumentError(expected: string): AnteroomError {
  return new AnteroomError('invalid_argument', `verifyWebhook needs ${expected}.`);
}
