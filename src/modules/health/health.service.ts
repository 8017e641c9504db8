import { Injectable } from '@nestjs/common';
import { DatabaseService } from '../../infrastructure/database/database.service.js';
import { RedisService } from '../../infrastructure/redis/redis.service.js';
import { loadScript } from '../../infrastructure/redis/script.js';
import { SHARDS } from '../../infrastructure/redis/shards.js';
import { COMMAND_TIMEOUT_MS } from '../../infrastructure/redis/script-deadlines.js';
import { StoreUnavailableError } from '../../common/errors/store-unavailable-error.js';
import { withTimeout } from '../../common/with-timeout.js';

const ping = loadScript<object, true>(new URL('lua/ping.lua', import.meta.url));

@Injectable()
export class HealthService {
  constructor(
    private readonly redis: RedisService,
    private readonly database: DatabaseService,
  ) {}

  /** Throws `StoreUnavailableError` unless the database and every Redis shard respond. */
  async assertStoresAvailable(): Promise<void> {
    const query = this.database.read((sql) => sql.query('SELECT 1'));
    await Promise.all([
      withTimeout(COMMAND_TIMEOUT_MS, query, () =>
        Promise.reject(
          new StoreUnavailableError('The database', `No response within ${COMMAND_TIMEOUT_MS} ms.`),
        ),
      ),
      ...SHARDS.map((shard) => this.redis.runScript(ping, shard, {})),
    ]);
  }
}
