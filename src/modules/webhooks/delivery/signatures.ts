import { createHmac } from 'node:crypto';

/**
 * Returns the value of `x-signature-256` and `X-Linie-Signature`. The HMAC key is the whole secret.
 */
export function signBody(secret: string, body: string): string {
  return `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
}

/**
 * Builds the id and signature headers of a walk-in webhook. `X-Anteroom-Signature` also covers the
 * time of the attempt, so that a receiver can tell a late retry from a captured request.
 */
export function buildWalkInHeaders(
  secret: string | null,
  deliveryId: string,
  body: string,
): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  return {
    'X-Linie-Delivery-Id': deliveryId,
    ...(secret && {
      'X-Linie-Signature': signBody(secret, body),
      'X-Anteroom-Timestamp': timestamp,
      'X-Anteroom-Signature': signBody(secret, `${timestamp}.${body}`),
    }),
  };
}
