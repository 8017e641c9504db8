import type { AttemptResponseDto } from '../../../../src/modules/webhooks/delivery/dto/delivery.dto.js';
import { formatLabel } from '../../shared/format.js';

const FAILURE_TEXTS: Record<string, [label: string, explanation: string]> = {
  timeout: ['No answer', 'The receiver did not answer in time.'],
  address_not_allowed: ['Address not allowed', 'The URL’s host has an address that is not public.'],
  name_not_resolved: ['Host not found', 'The URL’s host name has no address in DNS.'],
  tls_error: ['TLS failed', 'No secure connection could be made to the receiver.'],
  connection_refused: ['Connection refused', 'Nothing is listening at that host and port.'],
  connection_reset: ['Connection closed', 'The receiver closed the connection before answering.'],
  network_error: ['Network error', 'The receiver could not be reached, or did not answer in HTTP.'],
};

/** Explanations of OpenSSL's messages. */
const TLS_CAUSES: [RegExp, string][] = [
  [/expired/i, 'The receiver’s certificate has expired.'],
  [/self.signed/i, 'The receiver’s certificate is self-signed.'],
  [/altname/i, 'The receiver’s certificate is for another host name.'],
  [/unable to (verify|get)/i, 'The receiver’s certificate chain is incomplete or not trusted.'],
  [/wrong version|packet length/i, 'That port does not speak HTTPS.'],
];

export function formatOutcome({ status_code, error }: AttemptResponseDto): string {
  return error ? (FAILURE_TEXTS[error]?.[0] ?? formatLabel(error)) : `HTTP ${status_code}`;
}

/** Why an attempt got no response, in place of the HTTP client's own message. */
export function explainFailure({
  error,
  error_message: message,
}: AttemptResponseDto): string | null {
  if (!error) return null;
  const tlsCause = TLS_CAUSES.find(
    ([pattern]) => error === 'tls_error' && pattern.test(message ?? ''),
  );
  return (tlsCause ?? FAILURE_TEXTS[error])?.[1] ?? message;
}
