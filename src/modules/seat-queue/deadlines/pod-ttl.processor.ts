import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { SeatTimerProcessor } from './seat-timer.processor.js';

/** Removes pods that have sent no heartbeat for their `ttl_s`. */
@Injectable()
export class PodTtlProcessor extends SeatTimerProcessor {
  constructor(redis: RedisService) {
    super('pod-ttl', redis);
  }
}
