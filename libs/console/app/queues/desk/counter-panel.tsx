import type { VNode } from 'preact';
import { ActionButton } from '../../forms/action-button.js';
import type { ActionRequest } from '../../api.js';
import type { Names } from '../../names.js';
import { Time } from '../../ui/badges.js';
import { showToast } from '../../ui/toast.js';
import type { Entry } from './desk-data.js';
import { EntryMetadata } from './entry-metadata.js';
import {
  type Counter,
  createCallRequest,
  createEntryRequest,
  OUTCOME_LABELS,
} from './entry-requests.js';
import { useShortcuts } from './use-shortcuts.js';
import { useStoredText } from './use-stored-text.js';

interface Props {
  counter: Counter;
  /** The queue that Call next calls from. */
  nextQueueId: string;
  queueNames: Names;
  /** Returns false, after asking for it, if the counter has no name. */
  requireCounterName(): boolean;
}

function TransferControls({
  current,
  queueId,
  queueNames,
}: {
  current?: Entry;
  queueId: string;
  queueNames: Names;
}): VNode | null {
  const [savedId, setTargetId] = useStoredText(`transfer-target/${queueId}`);
  const targets = Object.entries(queueNames).filter(([id]) => id !== queueId);
  const [targetId, targetName] =
    (targets.length === 1 ? targets[0] : targets.find(([id]) => id === savedId)) ?? [];
  if (targets.length === 0) return null;

  function createRequest(): ActionRequest | undefined {
    if (current && !targetId) showToast('Choose the queue to transfer to.', 'warn');
    return current && targetId
      ? createEntryRequest(current, 'transfer', { queue_id: targetId })
      : undefined;
  }

  return (
    <div class="transfer">
      <ActionButton<Entry>
        aria-keyshortcuts="T"
        request={createRequest}
        isUnavailable={!current}
        onSuccess={({ label }) =>
          showToast(`Number ${label} was sent on to ${targetName}.`, 'good')
        }
      >
        Transfer
      </ActionButton>
      <select
        aria-label="Transfer to"
        value={targetId ?? ''}
        onChange={(event) => setTargetId(event.currentTarget.value)}
      >
        {!targetId && <option value="">to…</option>}
        {targets.map(([id, name]) => (
          <option key={id} value={id}>
            to {name}
          </option>
        ))}
      </select>
    </div>
  );
}

/** The counter's current call, and the actions that take one press or one key. */
export function CounterPanel({
  counter,
  nextQueueId,
  queueNames,
  requireCounterName,
}: Props): VNode {
  const { current } = counter;
  useShortcuts();

  const renderOutcomeButton = (outcome: string, shortcut: string): VNode => (
    <ActionButton<Entry>
      aria-keyshortcuts={shortcut}
      request={() => current && createEntryRequest(current, 'complete', { outcome })}
      isUnavailable={!current}
      onSuccess={({ label }) => showToast(`Number ${label}: ${OUTCOME_LABELS[outcome]}.`, 'good')}
    >
      {OUTCOME_LABELS[outcome] ?? outcome}
    </ActionButton>
  );

  return (
    <>
      <div role="status">
        <h2>Now serving</h2>
        <p class="number">{current?.label ?? '–'}</p>
        {current?.finished_at && (
          <>
            <EntryMetadata metadata={current.metadata} />
            <small>
              <bdi>{queueNames[current.queue_id]}</bdi> · <Time at={current.finished_at} />
            </small>
          </>
        )}
      </div>
      <ActionButton<Entry | undefined>
        class="primary"
        aria-keyshortcuts="N"
        request={() => (requireCounterName() ? createCallRequest(counter, nextQueueId) : undefined)}
        onSuccess={(entry) =>
          entry ?? showToast(`Nobody is waiting in ${queueNames[nextQueueId]}.`)
        }
      >
        Call next
      </ActionButton>
      <div class="outcomes">
        <ActionButton<Entry>
          aria-keyshortcuts="R"
          request={() => current && createEntryRequest(current, 'recall')}
          isUnavailable={!current}
          onSuccess={({ label }) => showToast(`Number ${label} was called again.`, 'good')}
        >
          Recall
        </ActionButton>
        {renderOutcomeButton('served', 'S')}
        {renderOutcomeButton('no_show', 'X')}
      </div>
      <TransferControls
        key={current?.queue_id ?? nextQueueId}
        current={current}
        queueId={current?.queue_id ?? nextQueueId}
        queueNames={queueNames}
      />
    </>
  );
}
