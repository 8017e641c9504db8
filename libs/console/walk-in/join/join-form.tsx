import type { InputHTMLAttributes, TargetedSubmitEvent, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type {
  CustomerResponseDto,
  PublicQueueResponseDto,
} from '../../../../src/modules/walk-in/public/dto/public-responses.dto.js';
import type { JoinFieldDto } from '../../../../src/modules/walk-in/queues/dto/join-field.dto.js';
import { formatLabel } from '../../shared/format.js';
import type { ApiError } from '../../shared/request.js';
import { type Messages, useWalkInLocale } from '../catalogues.js';
import { sendPublicRequest } from '../public-api.js';
import { ClosedNotice, QueueStats } from '../queue-stats.js';
import { useSubmit } from '../use-submit.js';

export interface JoinViewProps {
  queue: PublicQueueResponseDto;
  refetch(): Promise<void>;
}

interface Props extends JoinViewProps {
  /** Every join with the same token makes or corrects one entry. */
  getJoinToken(): string;
  /** Turns autofill off, so that one person's answers are not offered to the next. */
  isSharedDevice?: boolean;
  onJoin(entry: CustomerResponseDto): void;
}

export function createJoinToken(): string {
  const words = crypto.getRandomValues(new Uint32Array(4));
  return Array.from(words, (word) => word.toString(16).padStart(8, '0')).join('');
}

/** Selects the virtual keyboard and the autofill hint from the field's type or name. */
function getInputHints({ name, type }: JoinFieldDto): InputHTMLAttributes {
  if (type === 'tel' || /phone|mobile/i.test(name))
    return { inputMode: 'tel', autocomplete: 'tel', dir: 'ltr' };
  if (type === 'email' || /e-?mail/i.test(name))
    return { inputMode: 'email', autocomplete: 'email', dir: 'ltr' };
  return /^name$/i.test(name) ? { autocomplete: 'name' } : {};
}

/** A label of the queue's own is shown as it is, except for three common ones. */
function getFieldLabel({ name, label }: JoinFieldDto, messages: Messages): string {
  const translations = new Map([
    ['name', messages.nameField],
    ['phone', messages.phoneField],
    ['email', messages.emailField],
  ]);
  return translations.get(label.toLowerCase()) ?? (label === name ? formatLabel(name) : label);
}

/** With no required field, a form that asks for text needs one answer, so that no row is blank. */
function findMissingFields(fields: JoinFieldDto[], values: FormData): JoinFieldDto[] {
  const blankFields = fields.filter(({ name }) => (values.get(name) as string).trim() === '');
  const missingFields = blankFields.filter(({ required }) => required);
  return missingFields.length === 0 && blankFields.length === fields.length
    ? fields.filter(({ type }) => type === 'text').slice(0, 1)
    : missingFields;
}

function describeJoinError(error: ApiError, messages: Messages): string {
  const messagesByCode: Record<string, string> = {
    queue_closed: messages.closed,
    queue_full: messages.full,
    rate_limit: messages.rateLimited,
  };
  return error.isOutcomeUnknown
    ? messages.unknownOutcome
    : (messagesByCode[error.code] ?? messages.rejected);
}

/** The queue's figures and its join form. A closed or full queue says so before anything is typed. */
export function JoinForm({ queue, refetch, getJoinToken, isSharedDevice, onJoin }: Props): VNode {
  const { messages } = useWalkInLocale();
  const { submit, isBusy, error } = useSubmit(refetch);
  const [missingNames, setMissingNames] = useState<string[]>([]);
  const form = useRef<HTMLFormElement>(null);
  const formId = useId();
  useLayoutEffect(
    () => form.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus(),
    [missingNames, error],
  );

  function handleSubmit(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const values = new FormData(event.currentTarget);
    const missingFields = findMissingFields(queue.fields, values);
    setMissingNames(missingFields.map(({ name }) => name));
    if (missingFields.length > 0) return;
    const body = {
      metadata: Object.fromEntries(values),
      join_token: getJoinToken(),
      in_person: isSharedDevice,
    };
    submit(() =>
      sendPublicRequest<CustomerResponseDto>('POST', `queues/${queue.id}/entries`, { body }).then(
        onJoin,
      ),
    );
  }

  const rejectedField = queue.fields.find(
    ({ name }) => error?.details.field === `metadata.${name}`,
  );
  const hasRequiredField = queue.fields.some(({ required }) => required);

  function renderField(field: JoinFieldDto, index: number): VNode {
    const id = `${formId}-${index}`;
    const invalidMessages = {
      text: messages.invalidText,
      tel: messages.invalidPhone,
      email: messages.invalidEmail,
    };
    const problem = missingNames.includes(field.name)
      ? messages.missingValue
      : field === rejectedField && invalidMessages[field.type];
    return (
      <div class="field" key={field.name}>
        <label for={id}>
          <bdi>{getFieldLabel(field, messages)}</bdi>
          {hasRequiredField && !field.required && <span class="muted"> ({messages.optional})</span>}
        </label>
        <input
          {...getInputHints(field)}
          {...(isSharedDevice && { autocomplete: 'off' })}
          id={id}
          name={field.name}
          maxLength={256}
          required={field.required}
          aria-invalid={Boolean(problem)}
          aria-describedby={problem ? `${id}-error` : undefined}
        />
        {problem && (
          <p id={`${id}-error`} class="field-error" role="alert">
            {problem}
          </p>
        )}
      </div>
    );
  }

  // After a lost reply, the customer's own entry may be what filled the queue.
  const canSubmit = (queue.open && !queue.full) || isBusy || error?.isOutcomeUnknown;
  return (
    <div class="card">
      <QueueStats
        countLabel={messages.queueLength}
        count={queue.length}
        waitS={queue.estimated_wait_seconds}
      />
      {!canSubmit &&
        (queue.open ? <p class="notice warn">{messages.full}</p> : <ClosedNotice queue={queue} />)}
      {/* Hidden and not unmounted, so that typed answers survive until the queue has room. */}
      <form ref={form} noValidate hidden={!canSubmit} onSubmit={handleSubmit}>
        {queue.fields.map(renderField)}
        {error && !rejectedField && canSubmit && (
          <p class="notice bad" role="alert">
            {describeJoinError(error, messages)}
          </p>
        )}
        <button class="primary" aria-disabled={isBusy} aria-busy={isBusy}>
          {messages.join}
        </button>
      </form>
    </div>
  );
}
