import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parse } from 'dotenv';
import { StartupError } from '../../common/errors/startup-error.js';
import type { Settings } from './config.js';
import * as type from './setting-types.js';

export type Environment = Record<string, string | undefined>;

export const DAY_S = 86_400;
export const MAX_LAPSES = 100;

/** dotenv would use only the part before the `#`, which may be a valid key too. */
const UNQUOTED_KEY_WITH_HASH = /^\s*(?:export\s+)?(ADMIN_KEY|MASTER_KEY)\s*[=:][ \t]*[^\s'"`#]+#/m;

/** Merges `.env` in the working directory with `process.env`, whose non-empty values take precedence. */
export function readEnvironment(): Environment {
  if (!existsSync('.env')) return process.env;
  const variables = Object.entries(process.env).filter(([, value]) => value?.trim());
  return { ...parseEnvFile(readFileSync('.env', 'utf8')), ...Object.fromEntries(variables) };
}

/** Rejects a file that dotenv would misread without an error. */
export function parseEnvFile(text: string): Environment {
  // Read as UTF-8, a UTF-16 file would have no settings, and the server would start without them.
  if (text.includes('\0')) throw new StartupError('.env must be saved as UTF-8.');
  const truncatedName = UNQUOTED_KEY_WITH_HASH.exec(text)?.[1];
  if (truncatedName) {
    throw new StartupError(
      `${truncatedName} in .env contains #, which would start a comment. Put the value in quotes.`,
    );
  }
  return parse(text);
}

export function readSettings(environment: Environment): Settings {
  function readSetting<T>(name: string, setting: type.SettingType<T>): T | undefined {
    const text = environment[name]?.trim();
    if (!text) return undefined;
    const value = setting.parse(text);
    // The message omits the value, which may be a secret.
    if (value === undefined) throw new StartupError(`${name} must be ${setting.expected}.`);
    return value;
  }

  const ranges = type.allowNone(type.listOf(type.addressRange));
  const seconds = type.integer(1, DAY_S);
  const redisUrl = readSetting('REDIS_URL', type.url('redis', 'rediss'));
  const clusterUrls = readSetting('REDIS_CLUSTER_URLS', type.listOf(type.url('redis', 'rediss')));
  const databaseUrl = readSetting('DATABASE_URL', type.postgresUrl);
  if (redisUrl && clusterUrls) {
    throw new StartupError('Set REDIS_URL or REDIS_CLUSTER_URLS, not both.');
  }

  const settings: Settings = {
    host: readSetting('HOST', type.string) ?? '127.0.0.1',
    port: readSetting('PORT', type.integer(0, 65_535)) ?? 3000,
    publicUrl: readSetting('PUBLIC_URL', type.baseUrl),
    trustProxy: readSetting('TRUST_PROXY', ranges) ?? ['127.0.0.0/8', '::1/128'],
    dataDir: resolve(readSetting('DATA_DIR', type.path) ?? '.anteroom'),
    redis: redisUrl ? { url: redisUrl } : clusterUrls && { clusterUrls },
    embeddedRedisMaxMemoryMb: readSetting('EMBEDDED_REDIS_MAXMEMORY_MB', type.integer(16, 2 ** 20)),
    database: databaseUrl ? { url: databaseUrl } : undefined,
    adminKey: readSetting('ADMIN_KEY', type.secret(24)),
    masterKey: readSetting('MASTER_KEY', type.secret(32)),
    logLevel:
      readSetting('LOG_LEVEL', type.oneOf(['debug', 'log', 'warn', 'error', 'fatal'])) ?? 'log',
    webhooks: {
      allowCidrs: readSetting('WEBHOOK_ALLOW_CIDRS', ranges) ?? [],
      retryScheduleS: readSetting('WEBHOOK_RETRY_SCHEDULE_S', type.listOf(seconds)) ?? [
        2, 5, 30, 300, 1800, 7200, 18_000, 36_000,
      ],
      disableAfterS:
        readSetting('WEBHOOK_DISABLE_AFTER_S', type.integer(1, 365 * DAY_S)) ?? 5 * DAY_S,
    },
    walkInMaxMib: readSetting('WALK_IN_MAX_MIB', type.integer(1, 1_000_000)) ?? 100,
    fleetDefaults: {
      idle_s: readSetting('QUEUE_IDLE_S', seconds) ?? 12,
      notify_idle_s: readSetting('QUEUE_NOTIFY_IDLE_S', seconds) ?? 300,
      claim_window_s: readSetting('QUEUE_CLAIM_WINDOW_S', seconds) ?? 45,
      max_lapses: readSetting('QUEUE_MAX_LAPSES', type.integer(1, MAX_LAPSES)) ?? 2,
      retry_after_s: readSetting('QUEUE_RETRY_AFTER_S', seconds) ?? 3,
      position_throttle_s: readSetting('QUEUE_POSITION_THROTTLE_S', seconds) ?? 30,
    },
  };
  assertConsistentSettings(settings);
  return settings;
}

function assertConsistentSettings({
  trustProxy,
  database,
  adminKey,
  masterKey,
  fleetDefaults,
}: Settings): void {
  if (trustProxy.some((range) => /\/0+$/.test(range))) {
    throw new StartupError(
      "TRUST_PROXY must not include a /0 range, with which any client could choose its own address. List your proxies' ranges.",
    );
  }
  if (database && !adminKey) throw new StartupError('ADMIN_KEY is required with DATABASE_URL.');
  if (database && !masterKey) throw new StartupError('MASTER_KEY is required with DATABASE_URL.');
  if (fleetDefaults.retry_after_s >= fleetDefaults.idle_s) {
    throw new StartupError(
      `QUEUE_RETRY_AFTER_S (${fleetDefaults.retry_after_s}) must be less than QUEUE_IDLE_S (${fleetDefaults.idle_s}).`,
    );
  }
}
