import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { FleetRepository } from '../fleet-config/fleet.repository.js';
import type { FleetEntity } from '../fleet-config/fleet.entity.js';
import type { PodSettings } from '../fleet-config/pod.entity.js';
import { assertFound, createValidationError } from '../../common/errors/api-error.js';
import type { Page } from '../../common/pagination.js';
import { searchPage, type SearchRequest } from '../../common/search.js';
import {
  assertVersion,
  createConflictError,
  type ExpectedVersions,
} from '../../common/versions.js';
import { OnPendingTask } from '../../infrastructure/pending-tasks/pending-task.js';
import { PendingTasksService } from '../../infrastructure/pending-tasks/pending-tasks.service.js';
import { FleetStateStore, MAX_PERSONAS } from '../seat-queue/store/fleet-state.store.js';
import type { Pod, PodOutcome, PodUpdate } from '../seat-queue/store/seat-scripts.js';
import { type PutPodDto, toPodSettings, toPodResponse } from './dto/pod.dto.js';
import { PodChangedTask } from './pod-changed.task.js';
import { omitUndefined } from '../../common/omit-undefined.js';
import type { PatchDto } from '../../common/dto/patch-type.js';
import {
  type AuditChange,
  AuditRecorderService,
  type AuditSnapshot,
} from '../../infrastructure/audit/audit-recorder.service.js';

export interface PodPrecondition {
  expectedVersions: ExpectedVersions;
  mustBeNew?: boolean;
}

/** Updates pods in Redis, and keeps their SQL backups in sync. */
@Injectable()
export class PodsService {
  constructor(
    private readonly repository: FleetRepository,
    private readonly stateStore: FleetStateStore,
    private readonly pendingTasks: PendingTasksService,
    private readonly audit: AuditRecorderService,
  ) {}

  list(fleet: FleetEntity, request: SearchRequest): Promise<Page<Pod>> {
    return searchPage<Pod>(request, {
      readBatch: (cursor, count) =>
        this.stateStore.listPods(fleet, cursor, count, request.order === 'desc'),
      getCursor: (pod) => pod.host,
      getSearchTexts: (pod) => [pod.host, pod.connect_url],
    });
  }

  async getOrThrow(fleet: FleetEntity, host: string): Promise<Pod> {
    return assertFound(await this.stateStore.findPod(fleet, host), 'pod');
  }

  async put(
    fleet: FleetEntity,
    host: string,
    { sessions, seats, personas, ...otherFields }: PutPodDto,
    precondition: PodPrecondition,
  ): Promise<{ pod: Pod; sessions: string[] | undefined }> {
    if (seats === null) throw createValidationError('seats', 'cannot be cleared');
    const changes = { ...otherFields, seats, personas: personas && [...new Set(personas)] };
    const task = new PodChangedTask(fleet.id, host);
    for (;;) {
      const before = await this.stateStore.findPod(fleet, host);
      assertPrecondition(before, precondition);
      // Not in `ParseHostPipe`, so that a stored pod with such a host can be changed and removed.
      if (!before && /[\s\p{C}]/u.test(host)) {
        throw createValidationError('host', 'must not contain whitespace or control characters');
      }
      const expected = before ? toPodSettings(before) : false;
      const update: PodUpdate = { host, changes, expected };
      const putPod = (): Promise<PodOutcome> => this.stateStore.putPod(fleet, update);
      // A heartbeat changes no backup, so it needs no SQL.
      const after = { ...expected, ...omitUndefined(changes) };
      const describeChange = (fields: object): AuditChange => ({
        before: before && toSnapshot(fleet, before),
        after: { id: host, fleetId: fleet.id, fields },
      });
      const result = await this.audit.recordRedisChange(before ? 'pod.updated' : 'pod.created', {
        intended: describeChange(after),
        apply: () =>
          isDeepStrictEqual(toBackup(before), toBackup(after))
            ? putPod()
            : this.pendingTasks.runAfter(putPod, task),
        getApplied: (applied) =>
          applied.outcome === 'put' && describeChange(toPodSettings(applied.pod)),
      });

      switch (result.outcome) {
        case 'put':
          return {
            pod: result.pod,
            sessions: sessions
              ? await this.stateStore.reportPodSessions(fleet, host, sessions)
              : undefined,
          };
        case 'seats_required':
          throw createValidationError('seats', 'is required, because this pod is new');
        case 'too_many_personas':
          throw createValidationError(
            'personas',
            `would make the fleet's pods name more than ${MAX_PERSONAS}`,
          );
        case 'unexpected_settings':
          continue;
      }
    }
  }

  async remove(
    fleet: FleetEntity,
    host: string,
    expectedVersions: ExpectedVersions,
  ): Promise<void> {
    const pod = await this.getOrThrow(fleet, host);
    assertVersion(expectedVersions, 'pod', toPodResponse(pod));
    const intended = { before: toSnapshot(fleet, pod) };
    const wasRemoved = await this.audit.recordRedisChange('pod.deleted', {
      intended,
      apply: () =>
        this.pendingTasks.runAfter(
          () => this.stateStore.removePod(fleet, host, toPodSettings(pod)),
          new PodChangedTask(fleet.id, host),
        ),
      getApplied: (isRemoved) => isRemoved && intended,
    });
    if (!wasRemoved) return this.remove(fleet, host, expectedVersions);
  }

  /** Rereads Redis after each write, so that the last of concurrent writers leaves the latest settings. */
  @OnPendingTask(PodChangedTask)
  async updateBackup({ fleetId, host }: PodChangedTask): Promise<void> {
    const fleet = await this.repository.find(fleetId);
    if (!fleet) return;
    let hasWritten;
    do {
      const backup = toBackup(await this.stateStore.findPod(fleet, host));
      hasWritten = await this.repository.savePod(fleetId, host, backup);
    } while (hasWritten);
  }
}

function assertPrecondition(
  pod: Pod | undefined,
  { expectedVersions, mustBeNew }: PodPrecondition,
): void {
  if (pod && mustBeNew) {
    throw createConflictError('The fleet already has a pod with this host.', toPodResponse(pod));
  }
  if (pod) assertVersion(expectedVersions, 'pod', toPodResponse(pod));
  else if (expectedVersions)
    throw createConflictError('The pod was removed after it was read.', null);
}

/** Null for a pod that has no backup: one that does not exist, or that has `ttl_s`. */
function toBackup(pod: PatchDto<PodSettings> | undefined): PodSettings | null {
  if (pod?.seats === undefined || pod.ttl_s) return null;
  const { seats, personas, connect_url, draining } = pod;
  return {
    seats,
    ...(personas && { personas }),
    ...(connect_url && { connect_url }),
    ...(draining && { draining }),
  };
}

function toSnapshot({ id: fleetId }: FleetEntity, pod: Pod): AuditSnapshot {
  return { id: pod.host, fleetId, fields: toPodSettings(pod) };
}
