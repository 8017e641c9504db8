import type { RequeueEntryDto } from '../../../../../src/modules/walk-in/entries/dto/entry-requests.dto.js';
import { QrCode } from '../../../shared/qr-code.js';
import type { Field } from '../../forms/fields.js';
import { openFormDialog } from '../../forms/form-dialog.js';
import { QUEUES_PATH } from '../../paths.js';
import { openDialog } from '../../ui/dialog.js';
import { showToast } from '../../ui/toast.js';
import { toJoinFieldRows } from '../settings/join-fields-editor.js';
import type { Entry, Queue } from './desk-data.js';
import { EntryMetadata } from './entry-metadata.js';
import {
  type Counter,
  createCallRequest,
  createEntryRequest,
  createPrecondition,
  getEntryPath,
} from './entry-requests.js';

const MAX_PRIORITY = 9;

const PRIORITY_FIELD: Field = {
  name: 'priority',
  label: 'Priority',
  type: 'choice',
  placeholder: 'Normal',
  options: Object.fromEntries(
    Array.from({ length: MAX_PRIORITY }, (_, index) => [index + 1, `Priority ${index + 1}`]),
  ),
  parse: Number,
  hint: 'A higher priority is called first.',
};

export function openAddDialog(queue: Queue): void {
  const rows = toJoinFieldRows(queue.join_fields.length > 0 ? queue.join_fields : ['name']);
  // Answers are keyed by index, because a join field can be named `priority`.
  const answerFields = rows.map(({ label, type, required }, index) => ({
    name: `answer${index}`,
    label,
    // Somebody at the desk may have no phone or email address.
    isRequired: required && type === 'text',
  }));
  openFormDialog<Record<string, unknown>, Entry>({
    title: `Add a person to ${queue.name}`,
    submitLabel: 'Add',
    fields: [...answerFields, PRIORITY_FIELD],
    isAmendable: true,
    request: (values) => ({
      method: 'POST',
      path: `${QUEUES_PATH}/${queue.id}/entries`,
      body: {
        metadata: Object.fromEntries(
          rows.map(({ name }, index) => [name, values[`answer${index}`]]),
        ),
        priority: values['priority'],
        in_person: true,
      },
    }),
    onSuccess: ({ label }) => showToast(`Their number is ${label}.`, 'good'),
  });
}

/** Asks first, because on a touch screen another row can arrive under the finger. */
export function openCallDialog(counter: Counter, entry: Entry): void {
  openFormDialog({
    title: `Call number ${entry.label} to ${counter.name}?`,
    description: (
      <>
        <EntryMetadata metadata={entry.metadata} />
        {counter.current && <p>Number {counter.current.label} will be marked as served.</p>}
      </>
    ),
    submitLabel: 'Call',
    request: () => createCallRequest(counter, entry.queue_id, entry),
  });
}

export function openRemoveDialog(entry: Entry): void {
  openFormDialog<{ erase: boolean }>({
    title: `Remove number ${entry.label}?`,
    description: (
      <>
        <EntryMetadata metadata={entry.metadata} />
        <p>They lose their place, and cannot be put back.</p>
      </>
    ),
    submitLabel: 'Remove',
    isDestructive: true,
    fields: [{ name: 'erase', label: 'Erase their details too', type: 'flag' }],
    request: ({ erase }) => ({
      method: 'DELETE',
      path: `${getEntryPath(entry)}?erase=${erase}`,
      ...createPrecondition(entry),
    }),
    onSuccess: () => showToast(`Removed number ${entry.label}.`, 'good'),
  });
}

export function openRequeueDialog(entry: Entry): void {
  const options = { front: 'The front of the line', back: 'The back of the line' };
  openFormDialog<RequeueEntryDto>({
    title: `Put number ${entry.label} back?`,
    description: <EntryMetadata metadata={entry.metadata} />,
    submitLabel: 'Put back',
    fields: [{ name: 'to', label: 'At', type: 'choice', options }],
    values: { to: 'front' },
    request: (body) => createEntryRequest(entry, 'requeue', body),
    onSuccess: () => showToast(`Number ${entry.label} was put back.`, 'good'),
  });
}

export function openLinkDialog({ label, status_url: url }: Entry): void {
  openDialog(`The page of number ${label}`, (close) => (
    <div class="stack status-link">
      <p>They scan this to follow their place. Whoever has it can also leave the line for them.</p>
      <QrCode url={url} label="QR code of their page" />
      <div class="copyable">
        <code>{url}</code>
      </div>
      <footer>
        <button onClick={close}>Close</button>
      </footer>
    </div>
  ));
}
