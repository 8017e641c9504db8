import { keepPreviousData } from '@tanstack/preact-query';
import type { VNode } from 'preact';
import type { Page } from '../../../../src/common/pagination.js';
import type {
  AttemptResponseDto,
  DeliveryResponseDto,
} from '../../../../src/modules/webhooks/delivery/dto/delivery.dto.js';
import { formatLabel } from '../../shared/format.js';
import { FAST_POLL_MS, useApiQuery } from '../api.js';
import { ActionButton } from '../forms/action-button.js';
import { Badge, Time } from '../ui/badges.js';
import { EmptyState, QueryBoundary } from '../ui/states.js';
import { showToast } from '../ui/toast.js';
import { explainFailure, formatOutcome } from './attempt-outcome.js';

const TONES = { succeeded: 'good', pending: 'warn', failed: 'bad', superseded: undefined } as const;

export function StatusBadge({ status }: Pick<DeliveryResponseDto, 'status'>): VNode {
  return <Badge tone={TONES[status]}>{formatLabel(status)}</Badge>;
}

function Attempt(attempt: AttemptResponseDto): VNode {
  const explanation = explainFailure(attempt);
  return (
    <li>
      <Badge tone={/^2/.test(String(attempt.status_code)) ? 'good' : 'bad'}>
        {formatOutcome(attempt)}
      </Badge>{' '}
      <span class="muted">
        <Time at={attempt.attempted_at} /> · {attempt.duration_ms} ms
      </span>
      {explanation && <p>{explanation}</p>}
      {attempt.response_body && <pre>{attempt.response_body}</pre>}
    </li>
  );
}

function DeliveryView({
  logPath,
  delivery,
}: {
  logPath: string;
  delivery: DeliveryResponseDto;
}): VNode {
  const { id, event, status, attempts, payload, next_attempt_at: nextAttemptAt } = delivery;
  return (
    <>
      <header>
        <div>
          <div class="row">
            <h3>{event}</h3>
            <StatusBadge status={status} />
          </div>
          <small>{id}</small>
        </div>
        <ActionButton
          key={id}
          request={{ method: 'POST', path: `${logPath}/${id}/replay` }}
          onSuccess={() => showToast('The delivery is being sent again.')}
        >
          Replay
        </ActionButton>
      </header>
      {nextAttemptAt && (
        <p>
          Next attempt: <Time at={nextAttemptAt} />
        </p>
      )}
      <h4>Attempts</h4>
      {attempts.length === 0 && <p class="muted">It has not been sent.</p>}
      <ol>
        {attempts.toReversed().map((attempt, index) => (
          <Attempt key={index} {...attempt} />
        ))}
      </ol>
      <h4>Payload</h4>
      <pre>{JSON.stringify(payload, null, 2)}</pre>
    </>
  );
}

/** Polls one delivery, so that it stays current after it leaves the list's page or filter. */
export function DeliveryDetail({ logPath, id }: { logPath: string; id: string }): VNode {
  const state = useApiQuery<Page<DeliveryResponseDto>>(
    `${logPath}?delivery_id=${id}`,
    FAST_POLL_MS,
    {
      placeholderData: keepPreviousData,
    },
  );
  return (
    <article aria-label="Delivery">
      <QueryBoundary state={state}>
        {({ data }) => {
          const [delivery] = data;
          return delivery ? (
            <DeliveryView logPath={logPath} delivery={delivery} />
          ) : (
            <EmptyState title="This delivery is no longer in the log" />
          );
        }}
      </QueryBoundary>
    </article>
  );
}
