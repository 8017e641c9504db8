import { Module } from '@nestjs/common';
import { FleetConfigModule } from '../fleet-config/fleet-config.module.js';
import { PagesModule } from '../pages/pages.module.js';
import { AdmissionModule } from '../seat-queue/admission/admission.module.js';
import { SeatStoreModule } from '../seat-queue/store/seat-store.module.js';
import { WorkspacesModule } from '../workspaces/workspaces.module.js';
import { GateCookiesService } from './gate-cookies.service.js';
import { GateController } from './gate.controller.js';
import { GateService } from './gate.service.js';
import { SessionVerifierService } from './session-verifier.service.js';

@Module({
  imports: [AdmissionModule, FleetConfigModule, PagesModule, SeatStoreModule, WorkspacesModule],
  controllers: [GateController],
  providers: [GateCookiesService, GateService, SessionVerifierService],
})
export class GateModule {}
