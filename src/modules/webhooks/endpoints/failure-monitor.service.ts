import { Injectable } from '@nestjs/common';
import { IsNull, LessThanOrEqual } from 'typeorm';
import { DatabaseService } from '../../../infrastructure/database/database.service.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import { EndpointEntity } from './endpoint.entity.js';
import { PeriodicService } from '../../../infrastructure/periodic.service.js';
import { EndpointDestinationsService } from './endpoint-destinations.service.js';

const FAILING_AFTER_MS = 600_000;
const POLL_INTERVAL_MS = 2000;
const BATCH_SIZE = 20;

/** Triggers `endpoint.failing` on time, although the endpoint's next attempt may be hours away. */
@Injectable()
export class FailureMonitorService extends PeriodicService {
  constructor(
    private readonly database: DatabaseService,
    private readonly destinations: EndpointDestinationsService,
    private readonly clock: ClockService,
  ) {
    super(POLL_INTERVAL_MS);
  }

  protected runPeriodicWork(): Promise<void> {
    return this.announceFailures();
  }

  async announceFailures(): Promise<void> {
    const nowMs = this.clock.nowMs();
    const where = {
      failingSinceMs: LessThanOrEqual(nowMs - FAILING_AFTER_MS),
      failureAnnouncedMs: IsNull(),
      disabledReason: IsNull(),
    };
    const rows = await this.database.read((sql) =>
      sql.find(EndpointEntity, { where, take: BATCH_SIZE }),
    );
    for (const row of rows)
      await this.destinations.saveHealth(row, { failureAnnouncedMs: nowMs }, where);
  }
}
