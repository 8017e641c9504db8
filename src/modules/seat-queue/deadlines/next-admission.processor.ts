import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { SeatTimerProcessor } from './seat-timer.processor.js';

/** Assigns the free seats that `opens_at` or `admissions_per_minute` held back. */
@Injectable()
export class NextAdmissionProcessor extends SeatTimerProcessor {
  constructor(redis: RedisService) {
    super('next-admission', redis);
  }
}
