import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { SeatTimerProcessor } from './seat-timer.processor.js';

/** Lapses reservations that reach their `claim_deadline`, and renews them after an outage. */
@Injectable()
export class ClaimDeadlineProcessor extends SeatTimerProcessor {
  constructor(redis: RedisService) {
    super('claim-deadline', redis);
  }
}
