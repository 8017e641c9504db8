import { Injectable } from '@nestjs/common';
import { type EntityManager } from 'typeorm';
import { DeliveriesService } from '../delivery/deliveries.service.js';
import { HttpClientService } from '../../../infrastructure/http-client/http-client.service.js';
import { DatabaseService } from '../../../infrastructure/database/database.service.js';
import { findPage } from '../../../infrastructure/database/pagination.js';
import { updateRow } from '../../../infrastructure/database/rows.js';
import { ApiError, assertFound } from '../../../common/errors/api-error.js';
import type { Page } from '../../../common/pagination.js';
import { createId } from '../../../common/ids.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import { CryptoService } from '../../../infrastructure/crypto/crypto.service.js';
import { assertWithinQuota } from '../../workspaces/workspace-quota.js';
import {
  type CreateEndpointDto,
  toEndpointResponse,
  type UpdateEndpointDto,
} from './dto/endpoint.dto.js';
import { type EndpointHealth } from './endpoint-destination.js';
import { EndpointEntity, ENDPOINT_PREFIX, type EndpointWithSecret } from './endpoint.entity.js';
import { EndpointEventsService } from './endpoint-events.service.js';
import { toStoredHeaders } from './custom-headers.js';
import { generateSigningSecret } from './signing.js';
import type { SearchRequest } from '../../../common/search.js';
import { assertVersion, type ExpectedVersions } from '../../../common/versions.js';
import {
  AuditRecorderService,
  type AuditSnapshot,
} from '../../../infrastructure/audit/audit-recorder.service.js';
import { RedactedValue } from '../../../infrastructure/audit/field-changes.js';
import { EndpointDestinationsService } from './endpoint-destinations.service.js';

const ENDPOINT_QUOTA = { entity: EndpointEntity, maxCount: 20, plural: 'endpoints' };

const MAX_OLD_SECRETS = 10;

type EndpointChanges = Partial<Pick<EndpointEntity, 'url' | 'events' | 'description'>> &
  EndpointHealth;

/** Manages a workspace's webhook endpoints. Every public method takes the workspace id first. */
@Injectable()
export class EndpointsService {
  constructor(
    private readonly database: DatabaseService,
    private readonly deliveries: DeliveriesService,
    private readonly httpClient: HttpClientService,
    private readonly crypto: CryptoService,
    private readonly clock: ClockService,
    private readonly destinations: EndpointDestinationsService,
    private readonly events: EndpointEventsService,
    private readonly audit: AuditRecorderService,
  ) {}

  list(workspaceId: string, page: SearchRequest): Promise<Page<EndpointEntity>> {
    return this.database.read((sql) =>
      findPage(sql, EndpointEntity, { workspaceId }, page, ({ url, description }) => [
        url,
        description,
      ]),
    );
  }

  get(workspaceId: string, id: string): Promise<EndpointEntity> {
    return this.database.read((sql) => getEndpointOrThrow(sql, workspaceId, id));
  }

  async create(workspaceId: string, dto: CreateEndpointDto): Promise<EndpointWithSecret> {
    const fields = this.toEndpointChanges(dto);
    const secret = generateSigningSecret();
    return this.destinations.writeAndInvalidate(workspaceId, async (sql) => {
      await assertWithinQuota(sql, workspaceId, ENDPOINT_QUOTA);
      const endpoint = sql.create(EndpointEntity, {
        ...fields,
        headers: this.encryptHeaders(dto.headers, []),
        id: createId(ENDPOINT_PREFIX),
        workspaceId,
        encryptedSecret: this.crypto.encrypt(secret),
        createdMs: Date.now(),
      });
      await sql.insert(EndpointEntity, endpoint);
      await this.audit.record('webhook_endpoint.created', { after: toSnapshot(endpoint) });
      return { endpoint, secret };
    });
  }

  async update(
    workspaceId: string,
    id: string,
    dto: UpdateEndpointDto,
    expectedVersions: ExpectedVersions,
  ): Promise<EndpointEntity> {
    const changes = this.toEndpointChanges(dto);
    return this.updateEndpoint(
      workspaceId,
      id,
      expectedVersions,
      'webhook_endpoint.updated',
      ({ headers }) => ({
        ...changes,
        headers: dto.headers === undefined ? headers : this.encryptHeaders(dto.headers, headers),
      }),
    );
  }

  async rotateSecret(
    workspaceId: string,
    id: string,
    overlapS: number,
    expectedVersions: ExpectedVersions,
  ): Promise<EndpointWithSecret> {
    const secret = generateSigningSecret();
    const endpoint = await this.updateEndpoint(
      workspaceId,
      id,
      expectedVersions,
      'webhook_endpoint.secret_rotated',
      ({ encryptedSecret, oldSecrets }) => {
        const nowMs = this.clock.nowMs();
        const validOldSecrets = [
          ...oldSecrets,
          { encryptedSecret, expiresMs: nowMs + overlapS * 1000 },
        ].filter(({ expiresMs }) => expiresMs > nowMs);
        if (validOldSecrets.length > MAX_OLD_SECRETS) {
          const message = `The endpoint has reached its limit of ${MAX_OLD_SECRETS} old secrets. Call finish-rotation first.`;
          throw new ApiError('quota_exceeded', message);
        }
        return { encryptedSecret: this.crypto.encrypt(secret), oldSecrets: validOldSecrets };
      },
    );
    return { endpoint, secret };
  }

  /** Ends the overlap of every old secret. */
  finishRotation(
    workspaceId: string,
    id: string,
    expectedVersions: ExpectedVersions,
  ): Promise<EndpointEntity> {
    const action = 'webhook_endpoint.rotation_finished';
    return this.updateEndpoint(workspaceId, id, expectedVersions, action, () => ({
      oldSecrets: [],
    }));
  }

  async delete(workspaceId: string, id: string, expectedVersions: ExpectedVersions): Promise<void> {
    await this.destinations.writeAndInvalidate(workspaceId, async (sql) => {
      const endpoint = await getEndpointOrThrow(sql, workspaceId, id, expectedVersions);
      await sql.delete(EndpointEntity, id);
      await this.audit.record('webhook_endpoint.deleted', { before: toSnapshot(endpoint) });
      await this.database.afterCommit(() => this.deliveries.purgeDestination(id));
    });
  }

  async assertEnabled(workspaceId: string, id: string): Promise<void> {
    if ((await this.get(workspaceId, id)).disabledReason) {
      throw new ApiError(
        'endpoint_disabled',
        'The endpoint is disabled. Set enabled to true first.',
      );
    }
  }

  private toEndpointChanges({
    url,
    events,
    description,
    enabled,
  }: UpdateEndpointDto): EndpointChanges {
    const urlError = url !== undefined && this.httpClient.validateUrl(url);
    if (urlError) {
      throw new ApiError('invalid_webhook_url', `url ${urlError}.`, { details: { field: 'url' } });
    }
    const changes: EndpointChanges = { url, description, events: events && [...new Set(events)] };
    if (enabled !== undefined) changes.disabledReason = enabled ? null : 'manual';
    // Enabling the endpoint or setting its URL restarts the WEBHOOK_DISABLE_AFTER_S period.
    if (enabled || url) changes.failingSinceMs = null;
    return changes;
  }

  private encryptHeaders(
    headers: CreateEndpointDto['headers'] | null,
    storedHeaders: EndpointEntity['headers'],
  ): EndpointEntity['headers'] {
    return toStoredHeaders(headers ?? {}, storedHeaders, (value) => this.crypto.encrypt(value));
  }

  private updateEndpoint(
    workspaceId: string,
    id: string,
    expectedVersions: ExpectedVersions,
    action: string,
    getChanges: (endpoint: EndpointEntity) => Partial<EndpointEntity>,
  ): Promise<EndpointEntity> {
    return this.destinations.writeAndInvalidate(workspaceId, async (sql) => {
      const before = await getEndpointOrThrow(sql, workspaceId, id, expectedVersions);
      const after = (await updateRow(
        sql,
        EndpointEntity,
        id,
        getChanges(before),
      )) as EndpointEntity;
      await this.events.emitChanges(before, after);
      await this.audit.record(action, { before: toSnapshot(before), after: toSnapshot(after) });
      return after;
    });
  }
}

async function getEndpointOrThrow(
  sql: EntityManager,
  workspaceId: string,
  id: string,
  expectedVersions?: ExpectedVersions,
): Promise<EndpointEntity> {
  const endpoint = assertFound(
    await sql.findOneBy(EndpointEntity, { workspaceId, id }),
    'endpoint',
  );
  assertVersion(expectedVersions, 'endpoint', toEndpointResponse(endpoint));
  return endpoint;
}

function toSnapshot(endpoint: EndpointEntity): AuditSnapshot {
  const { url, events, description, enabled, headers, old_secrets_expire_at } =
    toEndpointResponse(endpoint);
  const secrets = {
    signing_secret: new RedactedValue(endpoint.encryptedSecret),
    header_values: new RedactedValue(headers.length > 0 ? endpoint.headers : null),
  };
  const fields = { url, events, description, enabled, headers, old_secrets_expire_at, ...secrets };
  return { id: endpoint.id, workspaceId: endpoint.workspaceId, fields };
}
