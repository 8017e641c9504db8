import type { FastifyRequest } from 'fastify';
import { fromRequest } from '../../common/decorators/parameters.decorator.js';
import type { Principal } from '../auth/principal.js';

/** The client whose joins count toward one rate limit. */
export interface JoinClient {
  /** Undefined if the credential's joins are not limited. */
  limit: Principal['joinLimit'];
  /** The end user that a token names. Without one, `ip` identifies the client. */
  subject: string | undefined;
  ip: string;
  /** Joins in different scopes are counted separately: a workspace id, or a public route's params. */
  scope: unknown;
}

export function toJoinClient({ principal, workspace, params, ip }: FastifyRequest): JoinClient {
  // An anonymous request names its queue in the path, and joins to one queue must not limit another.
  const scope = principal.kind === 'anonymous' ? params : workspace?.id;
  return { limit: principal.joinLimit, subject: principal.subject, ip, scope };
}

export function CurrentJoinClient(): ParameterDecorator {
  return fromRequest(toJoinClient);
}
