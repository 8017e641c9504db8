import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { SeatTimerProcessor } from './seat-timer.processor.js';

/** Drops tickets that have been idle for `idle_s`, or `notify_idle_s` with a notify target. */
@Injectable()
export class IdleWindowProcessor extends SeatTimerProcessor {
  constructor(redis: RedisService) {
    super('idle-window', redis);
  }
}
