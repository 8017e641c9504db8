import { Module } from '@nestjs/common';
import { JoinRateLimiterService } from './join-rate-limiter.service.js';
import { LoadShedderService } from './load-shedder.service.js';
import { WorkspaceLimiterHook } from './workspace-limiter.hook.js';
import { WorkspaceLimiterService } from './workspace-limiter.service.js';

@Module({
  providers: [
    JoinRateLimiterService,
    LoadShedderService,
    WorkspaceLimiterHook,
    WorkspaceLimiterService,
  ],
  exports: [JoinRateLimiterService, WorkspaceLimiterService],
})
export class RateLimitModule {}
