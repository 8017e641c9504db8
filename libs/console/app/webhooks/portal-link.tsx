import type { PortalSessionResponseDto } from '../../../../src/modules/api-keys/portal-sessions/dto/portal-session.dto.js';
import { openFormDialog } from '../forms/form-dialog.js';
import { PORTAL_SESSIONS_PATH } from '../paths.js';
import { Time } from '../ui/badges.js';
import { showSecretDialog } from '../ui/secret-dialog.js';

const TTL_LABELS = { 3600: 'An hour', 86_400: 'A day', 604_800: 'A week' };

export function createPortalLink(): void {
  openFormDialog<{ ttl_s: string }, PortalSessionResponseDto>({
    title: 'New portal link',
    description:
      'Whoever has the link can manage this workspace’s endpoints and read their logs, with no sign-in, and nothing else.',
    submitLabel: 'Create',
    fields: [{ name: 'ttl_s', label: 'It works for', type: 'choice', options: TTL_LABELS }],
    values: { ttl_s: 3600 },
    request: ({ ttl_s }) => ({
      method: 'POST',
      path: PORTAL_SESSIONS_PATH,
      body: { ttl_s: Number(ttl_s) },
    }),
    onSuccess: ({ url, expires_at }) =>
      showSecretDialog({
        title: 'Portal link',
        secret: url,
        description: (
          <p>
            It works until <Time at={expires_at} />, or until the key that you are signed in with is
            revoked.
          </p>
        ),
      }),
  });
}
