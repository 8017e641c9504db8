import { Injectable } from '@nestjs/common';
import { assertFound } from '../../common/errors/api-error.js';
import { isId } from '../../common/ids.js';
import { ClockService } from '../../infrastructure/redis/clock.service.js';
import { DEFAULT_JOINS_PER_MINUTE, type Principal } from '../auth/principal.js';
import { FleetRepository } from '../fleet-config/fleet.repository.js';
import { AdmissionService } from '../seat-queue/admission/admission.service.js';
import type { GateSettings, WorkspaceEntity } from '../workspaces/workspace.entity.js';
import { WorkspacesService } from '../workspaces/workspaces.service.js';
import type { GateStatusDto } from './dto/gate.dto.js';

const GATE_PRINCIPAL: Principal = { id: 'gate', kind: 'anonymous', scopes: new Set() };
const JOIN_LIMIT = { id: GATE_PRINCIPAL.id, perMinute: DEFAULT_JOINS_PER_MINUTE };

export type GatedWorkspace = WorkspaceEntity & { gate: GateSettings };

interface VisitorAdmission {
  status: GateStatusDto;
  session?: { id: string; expiresS: number };
}

@Injectable()
export class GateService {
  constructor(
    private readonly workspaces: WorkspacesService,
    private readonly fleetRepository: FleetRepository,
    private readonly admission: AdmissionService,
    private readonly clock: ClockService,
  ) {}

  /** Throws `not_found` unless the workspace exists and its gate is on. */
  async getWorkspaceOrThrow(id: string): Promise<GatedWorkspace> {
    const workspace = isId(id) ? await this.workspaces.get(id) : null;
    return assertFound(workspace?.gate && (workspace as GatedWorkspace), 'gate');
  }

  /** A mint with `visitorId` as its idempotency key, so a browser has one ticket or session. */
  async admitVisitor(
    workspace: GatedWorkspace,
    visitorId: string,
    getIp: () => string,
  ): Promise<VisitorAdmission> {
    const response = await this.admission.admit(GATE_PRINCIPAL, workspace, {
      options: { persona: undefined, priority: undefined, notify: undefined },
      subject: undefined,
      ticketKey: undefined,
      idempotencyKey: visitorId,
      sessionIdleS: workspace.gate.session_idle_s,
      getMetadata: () => undefined,
      getJoinClient: () => ({
        limit: JOIN_LIMIT,
        subject: undefined,
        ip: getIp(),
        scope: workspace.id,
      }),
    });
    const serverTime = new Date(this.clock.nowMs()).toISOString();
    if (response.status === 'ready') {
      return {
        status: { state: 'admitted', server_time: serverTime },
        session: { id: response.session_id, expiresS: response.expires_at },
      };
    }
    const fleet = await this.fleetRepository.findCached(workspace.fleetId ?? '');
    return {
      status: {
        state: fleet?.settings.paused || workspace.maxSeats === 0 ? 'paused' : 'waiting',
        position: response.position,
        eta_seconds: response.eta_seconds,
        retry_after: response.retry_after,
        opens_at: response.opens_at,
        server_time: serverTime,
      },
    };
  }
}
