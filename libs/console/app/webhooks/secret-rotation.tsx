import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type {
  EndpointResponseDto,
  EndpointWithSecretResponseDto,
} from '../../../../src/modules/webhooks/endpoints/dto/endpoint.dto.js';
import { useAction } from '../../shared/use-action.js';
import { type ActionRequest, createAction } from '../api.js';
import { describeError } from '../forms/error-messages.js';
import { openFormDialog } from '../forms/form-dialog.js';
import { Time } from '../ui/badges.js';
import { useDialogLock } from '../ui/dialog.js';
import { showSecretDialog } from '../ui/secret-dialog.js';
import { ErrorMessage } from '../ui/states.js';
import { showToast } from '../ui/toast.js';
import { getEndpointPath } from './endpoint-dialogs.js';

const OVERLAP_LABELS = { 0: 'Now', 3600: 'In an hour', 86_400: 'In a day', 604_800: 'In a week' };

function createFinishRequest(endpoint: EndpointResponseDto): ActionRequest {
  return {
    method: 'POST',
    path: `${getEndpointPath(endpoint)}/finish-rotation`,
    basedOn: endpoint,
  };
}

/** Reports its errors in place, because another dialog would replace the one with the secret. */
function HeaderSchedule({ rotated }: { rotated: EndpointResponseDto }): VNode {
  const [overlapEndsAt, setOverlapEndsAt] = useState(getOverlapEnd(rotated));
  const { run, isBusy, error } = useAction();
  useDialogLock(isBusy);
  if (overlapEndsAt === null)
    return <p role="status">It signs every delivery from now on. The old secret has stopped.</p>;
  return (
    <>
      <ul>
        <li>
          <code>webhook-signature</code> accepts the new secret from now on.
        </li>
        <li>
          <code>x-signature-256</code> stays on the old secret until <Time at={overlapEndsAt} />. If
          your receiver checks that header, give it the new secret and then finish the rotation,
          here or on this endpoint’s page.
        </li>
      </ul>
      <ErrorMessage>{error && describeError(error)}</ErrorMessage>
      <p>
        <button
          aria-disabled={isBusy}
          aria-busy={isBusy}
          onClick={() =>
            run(createAction(createFinishRequest(rotated), () => setOverlapEndsAt(null)))
          }
        >
          Finish rotation
        </button>
      </p>
    </>
  );
}

export function rotateSecret(endpoint: EndpointResponseDto): void {
  openFormDialog<{ overlap_s: string }, EndpointWithSecretResponseDto>({
    title: 'Rotate the signing secret?',
    description: (
      <p>
        Until the old secret stops, <code>webhook-signature</code> is signed with both secrets, and{' '}
        <code>x-signature-256</code> with the old one only.
      </p>
    ),
    submitLabel: 'Rotate',
    isDestructive: true,
    fields: [
      { name: 'overlap_s', label: 'The old secret stops', type: 'choice', options: OVERLAP_LABELS },
    ],
    values: { overlap_s: 86_400 },
    request: ({ overlap_s }) => ({
      method: 'POST',
      path: `${getEndpointPath(endpoint)}/rotate-secret`,
      body: { overlap_s: Number(overlap_s) },
      basedOn: endpoint,
    }),
    onSuccess: (rotated) =>
      showSecretDialog({
        title: 'New signing secret',
        secret: rotated.signing_secret,
        description: <HeaderSchedule rotated={rotated} />,
      }),
  });
}

function finishRotation(endpoint: EndpointResponseDto): void {
  openFormDialog({
    title: 'Finish the rotation?',
    description:
      'Every old secret stops now, and both headers use the newest. A receiver that still has an old secret will reject deliveries.',
    submitLabel: 'Finish',
    isDestructive: true,
    request: () => createFinishRequest(endpoint),
    onSuccess: () => showToast('Only the newest secret signs deliveries.', 'good'),
  });
}

/** When `x-signature-256`, which uses the oldest secret, moves to the newest. */
function getOverlapEnd({ overlap_ends_at: at }: EndpointResponseDto): string | null {
  return at !== null && Date.parse(at) > Date.now() ? at : null;
}

/** Shown while an old secret still signs deliveries. */
export function RotationNotice({ endpoint }: { endpoint: EndpointResponseDto }): VNode | null {
  const overlapEndsAt = getOverlapEnd(endpoint);
  return overlapEndsAt === null ? null : (
    <div class="notice with-action">
      <p>
        A rotation is under way: <code>x-signature-256</code> stays on an old secret until{' '}
        <Time at={overlapEndsAt} />.
      </p>
      <button onClick={() => finishRotation(endpoint)}>Finish rotation</button>
    </div>
  );
}
