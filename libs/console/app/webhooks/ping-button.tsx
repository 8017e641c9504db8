import type { VNode } from 'preact';
import type { PingResponseDto } from '../../../../src/modules/webhooks/delivery/dto/delivery.dto.js';
import { ActionButton } from '../forms/action-button.js';
import { showToast } from '../ui/toast.js';
import { formatOutcome } from './attempt-outcome.js';

function showPingResult(result: PingResponseDto): void {
  showToast(
    `The ping ${result.status}: ${formatOutcome(result)}, in ${result.duration_ms} ms.`,
    result.status === 'succeeded' ? 'good' : 'bad',
  );
}

/** `ownerPath` is the path of an endpoint or of a walk-in queue. */
export function PingButton({ ownerPath }: { ownerPath: string }): VNode {
  return (
    <ActionButton
      request={{ method: 'POST', path: `${ownerPath}/test` }}
      onSuccess={showPingResult}
    >
      Send test ping
    </ActionButton>
  );
}
