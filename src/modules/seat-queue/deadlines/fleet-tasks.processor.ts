import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { SeatTimerProcessor } from './seat-timer.processor.js';

/** Continues a fleet's incremental work, such as a drain, that exceeds one script's budget. */
@Injectable()
export class FleetTasksProcessor extends SeatTimerProcessor {
  constructor(redis: RedisService) {
    super('fleet-tasks', redis);
  }
}
