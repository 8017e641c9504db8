import { Module } from '@nestjs/common';
import { AuthModule } from '../../auth/auth.module.js';
import { SeatStoreModule } from '../store/seat-store.module.js';
import { SessionsController } from './sessions.controller.js';
import { SessionsService } from './sessions.service.js';

@Module({
  imports: [AuthModule, SeatStoreModule],
  controllers: [SessionsController],
  providers: [SessionsService],
})
export class SessionsModule {}
