import { Module } from '@nestjs/common';
import { HttpClientModule } from '../../../infrastructure/http-client/http-client.module.js';
import { AuthModule } from '../../auth/auth.module.js';
import { FleetConfigModule } from '../../fleet-config/fleet-config.module.js';
import { RateLimitModule } from '../../rate-limit/rate-limit.module.js';
import { SeatEventsModule } from '../events/seat-events.module.js';
import { TicketsModule } from '../tickets/tickets.module.js';
import { AdmissionOptionsParser } from './admission-options.parser.js';
import { AdmissionController } from './admission.controller.js';
import { AdmissionService } from './admission.service.js';

@Module({
  imports: [
    AuthModule,
    FleetConfigModule,
    HttpClientModule,
    RateLimitModule,
    SeatEventsModule,
    TicketsModule,
  ],
  controllers: [AdmissionController],
  providers: [AdmissionService, AdmissionOptionsParser],
  exports: [AdmissionService],
})
export class AdmissionModule {}
