import type { Destination, RetryPolicy } from '../delivery/channel.js';
import type { Config } from '../../../infrastructure/config/config.js';
import type { ClockService } from '../../../infrastructure/redis/clock.service.js';
import type { CryptoService } from '../../../infrastructure/crypto/crypto.service.js';
import type { EndpointEntity } from './endpoint.entity.js';
import { buildSignatureHeaders } from './signing.js';

/** Batches `failingSinceMs` writes, so that a flapping receiver does not cause one per attempt. */
const HEALTH_SAVE_DELAY_MS = 500;

export type EndpointHealth = Partial<
  Pick<EndpointEntity, 'disabledReason' | 'failingSinceMs' | 'failureAnnouncedMs'>
>;

interface DestinationDependencies {
  settings: Config['webhooks'];
  clock: ClockService;
  crypto: CryptoService;
  saveHealth(health: EndpointHealth): void;
}

/** Creates the delivery pipeline's `Destination` for an endpoint, with its secrets decrypted. */
export function createEndpointDestination(
  row: EndpointEntity,
  dependencies: DestinationDependencies,
): Destination {
  const { settings, clock, crypto, saveHealth } = dependencies;
  // Health changes apply to this copy immediately, before they are written to the database.
  const endpoint = { ...row };
  const secret = crypto.decrypt(row.encryptedSecret);
  const oldSecrets = row.oldSecrets
    .map(({ encryptedSecret, expiresMs }) => ({
      value: crypto.decrypt(encryptedSecret),
      expiresMs,
    }))
    .reverse();
  const customHeaders = Object.fromEntries(
    row.headers.map(({ name, encryptedValue }) => [
      name.toLowerCase(),
      crypto.decrypt(encryptedValue),
    ]),
  );
  const retry: RetryPolicy = { scheduleS: settings.retryScheduleS };

  let saveTimer: NodeJS.Timeout | undefined;
  let unsavedHealth: EndpointHealth = {};

  function flushHealth(): void {
    saveHealth(unsavedHealth);
    saveTimer = undefined;
    unsavedHealth = {};
  }

  function getHealthChange(statusCode: number | null): EndpointHealth | undefined {
    const { disabledReason, failingSinceMs, failureAnnouncedMs } = endpoint;
    if (disabledReason) return undefined;
    if (statusCode === 410) return { disabledReason: 'gone' };
    if (statusCode !== null && statusCode < 300) {
      const wasHealthy = failingSinceMs === null && failureAnnouncedMs === null;
      return wasHealthy ? undefined : { failingSinceMs: null, failureAnnouncedMs: null };
    }
    if (failingSinceMs === null) return { failingSinceMs: clock.nowMs() };
    const hasFailedTooLong = clock.nowMs() - failingSinceMs >= settings.disableAfterS * 1000;
    return hasFailedTooLong ? { disabledReason: 'failing' } : undefined;
  }

  return {
    id: row.id,
    url: row.url,
    retry,
    isSubscribed: (type) => matchesEventType(row.events, type),
    isDisabled: () => endpoint.disabledReason !== null,
    buildHeaders(deliveryId, body) {
      const validOldSecrets = oldSecrets.filter(({ expiresMs }) => clock.nowMs() < expiresMs);
      const secrets = [secret, ...validOldSecrets.map(({ value }) => value)];
      return { ...customHeaders, ...buildSignatureHeaders(secrets, deliveryId, body) };
    },
    onAttempt(statusCode) {
      const health = getHealthChange(statusCode);
      if (!health) return;
      Object.assign(endpoint, health);
      if (health.disabledReason) return saveHealth(health);
      Object.assign(unsavedHealth, health);
      saveTimer ??= setTimeout(flushHealth, HEALTH_SAVE_DELAY_MS).unref();
    },
  };
}

function matchesEventType(patterns: string[], type: string): boolean {
  return patterns.some((pattern) =>
    pattern.endsWith('*') ? type.startsWith(pattern.slice(0, -1)) : pattern === type,
  );
}
