import type { LogLevel } from '@nestjs/common';

/** Defaults for new fleets, from environment variables. */
export interface FleetDefaults {
  idle_s: number;
  notify_idle_s: number;
  claim_window_s: number;
  max_lapses: number;
  retry_after_s: number;
  position_throttle_s: number;
}

export type RedisAddress = { url: string } | { clusterUrls: string[] } | { socketPath: string };
export type DatabaseAddress = { url: string } | { file: string };

/** The validated environment. Undefined stores and keys are later resolved from `dataDir`. */
export interface Settings {
  host: string;
  port: number;
  publicUrl: string | undefined;
  trustProxy: string[];
  dataDir: string;
  redis: RedisAddress | undefined;
  embeddedRedisMaxMemoryMb?: number;
  database: DatabaseAddress | undefined;
  adminKey: string | undefined;
  masterKey: string | undefined;
  logLevel: LogLevel;
  webhooks: { allowCidrs: string[]; retryScheduleS: number[]; disableAfterS: number };
  fleetDefaults: FleetDefaults;
  walkInMaxMib: number;
}

/** `Settings` with every value resolved. A class, so that it can be injected. */
export abstract class Config implements Settings {
  abstract host: string;
  abstract port: number;
  /** Has no trailing slash. With `PORT=0` it is correct only after the server listens. */
  abstract publicUrl: string;
  abstract trustProxy: string[];
  abstract dataDir: string;
  abstract redis: RedisAddress;
  abstract database: DatabaseAddress;
  abstract adminKey: string;
  abstract masterKey: string;
  abstract logLevel: LogLevel;
  abstract webhooks: Settings['webhooks'];
  abstract fleetDefaults: FleetDefaults;
  abstract walkInMaxMib: number;
}
