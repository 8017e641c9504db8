import { ApiQuery } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { ApiError, createValidationError } from '../../common/errors/api-error.js';
import { fromRequest } from '../../common/decorators/parameters.decorator.js';
import type { WorkspaceEntity } from '../workspaces/workspace.entity.js';
import type { Scope } from '../../common/scopes.js';

export const KEY_KINDS = ['secret', 'publishable', 'device', 'staff', 'fleet', 'operator'] as const;

export const PRINCIPAL_KINDS = [...KEY_KINDS, 'browser', 'portal', 'issuer', 'session'] as const;

/** The longest subject of a browser session or an id_token. OpenID Connect allows a `sub` of 255. */
export const MAX_SUBJECT_LENGTH = 256;

export const DEFAULT_JOINS_PER_MINUTE = 60;
export const MAX_JOINS_PER_MINUTE = 1e9;

/** Access to an account's workspaces: those in `workspaceIds`, or all if it is null. */
export interface WorkspaceGrant {
  accountId: string;
  workspaceIds: string[] | null;
}

/** The authenticated identity of a request. */
export interface Principal {
  /** Stable for a credential. Not secret, and safe to use in a Redis key. */
  id: string;
  kind: (typeof PRINCIPAL_KINDS)[number] | 'anonymous';
  /** For the audit log: the name of the key, or of the key that created the token. */
  name?: string | null;
  /** Includes implied scopes (see `expandScopes`). */
  scopes: ReadonlySet<Scope>;
  /** Set if the credential is bound to one workspace. */
  workspace?: WorkspaceEntity;
  /** The workspaces that `workspace_id` may select, if `workspace` is not set. */
  grants?: WorkspaceGrant[];
  /** Set for a fleet key. */
  fleetId?: string;
  /** Set for a session token. */
  sessionId?: string;
  /** The ticket priority of a browser session. */
  priority?: number;
  /** The end user that a browser session or id_token identifies. */
  subject?: string;
  /** The `iss` of an id_token, within which its `subject` is unique. */
  issuer?: string;
  /** Set if the credential is an API key. */
  apiKey?: { hash: string; allowedOrigins: string[] | null; joinsPerMinute: number };
  /** The join rate limit, by key id or issuer id. Undefined if joins are not limited. */
  joinLimit?: { id: string; perMinute: number };
  expiresMs?: number;
}

export type ApiKeyPrincipal = Principal & Required<Pick<Principal, 'apiKey'>>;

/** A request's `Authorization` header and what it granted. Streams keep it to check it again. */
export interface Authorization {
  header: string | undefined;
  principal: Principal;
  workspace: WorkspaceEntity | undefined;
}

declare module 'fastify' {
  interface FastifyRequest {
    /** Its `kind` is `anonymous` on a `@Public` route. */
    principal: Principal;
    /** The selected workspace; undefined if none was selected or the principal cannot access it. */
    workspace: WorkspaceEntity | undefined;
  }
}

export function canAccessWorkspace(
  { workspace: boundWorkspace, grants = [] }: Principal,
  workspace: WorkspaceEntity,
): boolean {
  if (boundWorkspace) return boundWorkspace.id === workspace.id;
  return grants.some(
    ({ accountId, workspaceIds }) =>
      accountId === workspace.accountId && (workspaceIds?.includes(workspace.id) ?? true),
  );
}

/** The request's `workspace_id`, from the body or the query, in lower case and not validated. */
export function getRequestedWorkspaceId({ body, query }: FastifyRequest): unknown {
  type WorkspaceScoped = { workspace_id?: unknown } | undefined;
  const id =
    (body as WorkspaceScoped)?.workspace_id ??
    ((query as WorkspaceScoped)?.workspace_id || undefined);
  return typeof id === 'string' ? id.toLowerCase() : id;
}

export function createWorkspaceError(request: FastifyRequest): ApiError {
  const requestedId = getRequestedWorkspaceId(request);
  if (requestedId === undefined) {
    return new ApiError(
      'workspace_required',
      'workspace_id is required, because this credential is not bound to one workspace.',
    );
  }
  if (typeof requestedId !== 'string')
    return createValidationError('workspace_id', 'must be an id');
  return new ApiError('forbidden', 'workspace_id is not a workspace of this credential.');
}

/** Returns `request.workspace`, or throws the error that explains why it is undefined. */
export function getWorkspaceOrThrow(request: FastifyRequest): WorkspaceEntity {
  if (!request.workspace) throw createWorkspaceError(request);
  return request.workspace;
}

export function getAuthorization({ headers, principal, workspace }: FastifyRequest): Authorization {
  return { header: headers.authorization, principal, workspace };
}

export function CurrentPrincipal(): ParameterDecorator {
  return fromRequest((request) => request.principal);
}

/** Documents `?workspace_id=`. `CurrentWorkspace` includes it. */
export function ApiWorkspaceQuery(): MethodDecorator {
  return ApiQuery({
    name: 'workspace_id',
    required: false,
    schema: { type: 'string' },
    description: 'The workspace to act for, if the credential is not bound to one.',
  });
}

export function CurrentWorkspace(): ParameterDecorator {
  return fromRequest(getWorkspaceOrThrow, ApiWorkspaceQuery());
}
