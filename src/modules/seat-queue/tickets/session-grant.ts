import type { SessionGrant } from '../../auth/session-tokens.service.js';
import type { Session } from '../store/seat-scripts.js';

export function toSessionGrant(session: Session): SessionGrant {
  return {
    sessionId: session.id,
    podHost: session.host,
    workspaceId: session.workspace,
    persona: session.persona,
    subject: session.user?.subject,
    expiresAtS: session.expiresS,
  };
}
