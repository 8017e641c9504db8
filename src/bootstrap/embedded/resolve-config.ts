import { join } from 'node:path';
import type { Config, RedisAddress, Settings } from '../../infrastructure/config/config.js';
import { buildLocalUrl } from '../../infrastructure/config/local-url.js';
import { createPrivateFile, getOrCreateSecret, lockDataDir } from './data-dir.js';
import { EmbeddedRedis } from './embedded-redis.js';

/** Completes `settings` with embedded stores and generated keys from `DATA_DIR`, where unset. */
export async function resolveConfig(
  settings: Settings,
  disposables: AsyncDisposableStack,
): Promise<Config> {
  const { dataDir } = settings;
  if (!settings.redis || !settings.database) disposables.defer(lockDataDir(dataDir));

  async function startRedis(): Promise<RedisAddress> {
    const redis = new EmbeddedRedis(dataDir, settings.embeddedRedisMaxMemoryMb);
    disposables.defer(() => redis.stop());
    await redis.start();
    return { socketPath: redis.socketPath };
  }

  return {
    ...settings,
    publicUrl: settings.publicUrl ?? buildLocalUrl(settings.host, settings.port),
    adminKey: settings.adminKey ?? getOrCreateSecret(dataDir, 'admin.key', 'ak_'),
    masterKey: settings.masterKey ?? getOrCreateSecret(dataDir, 'master.key'),
    // SQLite gives its journal files the mode of the database file.
    database: settings.database ?? { file: createPrivateFile(join(dataDir, 'anteroom.sqlite')) },
    redis: settings.redis ?? (await startRedis()),
  };
}
