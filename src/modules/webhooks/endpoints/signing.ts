import { createHmac, randomBytes } from 'node:crypto';
import { signBody } from '../delivery/signatures.js';

const SECRET_PREFIX = 'whsec_';

export function generateSigningSecret(): string {
  return formatSigningSecret(randomBytes(32));
}

export function formatSigningSecret(bytes: Buffer): string {
  return SECRET_PREFIX + bytes.toString('base64');
}

/**
 * Builds the headers of both signature schemes. Standard Webhooks has one signature per secret,
 * keyed with its decoded bytes. `x-signature-256` holds one value, so it uses the oldest secret.
 */
export function buildSignatureHeaders(
  secretsNewestFirst: string[],
  deliveryId: string,
  body: string,
): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signedContent = `${deliveryId}.${timestamp}.${body}`;
  const signatures = secretsNewestFirst.map((secret) => {
    const key = Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64');
    return `v1,${createHmac('sha256', key).update(signedContent).digest('base64')}`;
  });
  return {
    'x-signature-256': signBody(secretsNewestFirst.at(-1) as string, body),
    'webhook-id': deliveryId,
    'webhook-timestamp': timestamp,
    'webhook-signature': signatures.join(' '),
  };
}
