import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { SeatTimerProcessor } from './seat-timer.processor.js';

/** Ends sessions that reach `max_session_s` or `session_idle_s`. */
@Injectable()
export class SessionTimeoutProcessor extends SeatTimerProcessor {
  constructor(redis: RedisService) {
    super('session-timeout', redis);
  }
}
