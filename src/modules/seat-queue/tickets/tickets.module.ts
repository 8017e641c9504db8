import { Module } from '@nestjs/common';
import { EstimationModule } from '../estimation/estimation.module.js';
import { SeatStoreModule } from '../store/seat-store.module.js';
import { PollIntervalService } from './poll-interval.service.js';
import { TicketKeysService } from './ticket-keys.service.js';
import { TicketsService } from './tickets.service.js';

@Module({
  imports: [EstimationModule, SeatStoreModule],
  providers: [PollIntervalService, TicketKeysService, TicketsService],
  exports: [TicketKeysService, TicketsService],
})
export class TicketsModule {}
