import type { ComponentChildren, TargetedSubmitEvent, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ApiError } from '../../shared/request.js';
import { useAction } from '../../shared/use-action.js';
import { type ActionRequest, createAction, type Resource } from '../api.js';
import { openDialog } from '../ui/dialog.js';
import { hideToast } from '../ui/toast.js';
import { ActionFooter } from './action-footer.js';
import { describeConflict } from './conflict.js';
import { describeError, findErrorField, getShortLabel } from './error-messages.js';
import type { Field } from './fields.js';
import { FormField } from './form-field.js';
import { type FieldErrors, type FieldSource, useForm } from './use-form.js';

/** A second step, in which the user confirms what the submitted values will end. */
export interface Confirmation {
  content: ComponentChildren;
  submitLabel: string;
}

export interface FormDialogOptions<Body, Reply> {
  title: string;
  /** Describes the effect of submitting. A function gets the form's current values. */
  description?: VNode | string | ((values: Record<string, unknown>) => VNode);
  submitLabel: string;
  isDestructive?: boolean;
  fields?: FieldSource<Body>;
  /** Initial values, in the API's form. */
  values?: object;
  /**
   * The resource that the form edits. Only changed fields are sent, based on its version, and after
   * a `conflict` the edits are kept over its current state.
   */
  edited?: { resource: Resource; toValues?(resource: never): object };
  /**
   * Keeps the fields editable while the outcome is unknown. Set it only if the route applies a
   * changed body that is sent under the same idempotency key.
   */
  isAmendable?: boolean;
  confirm?(body: Body): Confirmation | undefined;
  /** `current` is the edited resource, as the form last saw it. */
  request(body: Body, current?: Resource): ActionRequest;
  /** Assigns an error to a field, where the API does not. */
  toFieldErrors?(error: ApiError): FieldErrors | undefined;
  onSuccess?(reply: Reply): void;
}

type FormProps = FormDialogOptions<Record<string, unknown>, unknown> & { close(): void };

interface Problems {
  message?: string;
  fieldErrors?: FieldErrors;
  /** The resource is gone, or is not in the state that was confirmed. Only Close remains. */
  isFinal?: boolean;
}

/** Opens a form, or a confirmation if it has no fields. It stays open until the request succeeds. */
export function openFormDialog<Body = Record<string, unknown>, Reply = unknown>(
  options: FormDialogOptions<Body, Reply>,
): void {
  hideToast();
  openDialog(options.title, (close) => <DialogForm {...(options as FormProps)} close={close} />);
}

/** A half-typed `datetime-local` reports a blank value, which would be sent as "never". */
function findIncompleteInputs(element: HTMLFormElement, fields: Field[]): FieldErrors {
  const names = [...element.querySelectorAll('input')]
    .filter(({ validity }) => validity.badInput)
    .map(({ dataset }) => dataset['field']);
  return Object.fromEntries(
    fields
      .filter(({ name }) => names.includes(name))
      .map((field) => [field.name, `${getShortLabel(field)} needs both a date and a time.`]),
  );
}

/** Moves focus to the first invalid control, or to Close if nothing else can be done. */
function focusProblem(element: HTMLFormElement | null, { isFinal }: Problems): void {
  const target = element?.querySelector<HTMLElement>(
    isFinal ? 'footer button' : '[aria-invalid=true]',
  );
  target?.closest('details')?.setAttribute('open', '');
  target?.focus();
}

function DialogForm(props: FormProps): VNode {
  const { edited, close } = props;
  const element = useRef<HTMLFormElement>(null);
  const [resource, setResource] = useState(edited?.resource);
  const [problems, setProblems] = useState<Problems>({});
  const [confirmation, setConfirmation] = useState<Confirmation>();
  const toValues = (source: object): object => edited?.toValues?.(source as never) ?? source;
  const form = useForm(props.fields ?? [], resource ? toValues(resource) : (props.values ?? {}));
  const { fields } = form;

  function explainError(error: ApiError): Problems {
    const message = describeError(error, fields);
    if (error.isOutcomeUnknown) return { message };
    setConfirmation(undefined);
    const field = findErrorField(error, fields);
    const fieldErrors = props.toFieldErrors?.(error) ?? (field && { [field.name]: message });
    if (fieldErrors) return { fieldErrors };
    const { current } = error.details;
    if (error.code === 'conflict' && resource && current) {
      setResource(current as Resource);
      return { message: describeConflict(fields, toValues(resource), toValues(current)) };
    }
    if (error.code === 'not_found')
      return { message: 'That was not done, because this no longer exists.', isFinal: true };
    return { message: `That was not done. ${message}`, isFinal: error.code === 'conflict' };
  }

  const action = useAction({
    onSettled: (failure) => (failure ? setProblems(explainError(failure.error)) : close()),
  });
  const isFrozen = action.error?.isOutcomeUnknown === true && !props.isAmendable;
  useLayoutEffect(() => focusProblem(element.current, problems), [problems]);

  function handleSubmit(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    if (action.isBusy || problems.isFinal) return;
    // The fields are about to be disabled, which would drop focus from the dialog.
    event.currentTarget.querySelector<HTMLElement>('[type=submit]')?.focus();
    if (isFrozen) {
      setProblems({});
      return action.retry();
    }

    const { body, errors } = form.buildBody(resource !== undefined);
    const fieldErrors = { ...errors, ...findIncompleteInputs(event.currentTarget, fields) };
    setProblems({ fieldErrors });
    if (Object.keys(fieldErrors).length > 0) return;
    if (resource && Object.keys(body).length === 0) return close();
    const nextStep = confirmation ? undefined : props.confirm?.(body);
    if (nextStep) return setConfirmation(nextStep);
    action.run(
      createAction({ basedOn: resource, ...props.request(body, resource) }, props.onSuccess),
    );
  }

  const errorsByName = new Map(Object.entries(problems.fieldErrors ?? {}));
  const renderField = (field: Field): VNode => (
    <FormField
      key={field.name}
      field={field}
      value={form.getValue(field)}
      error={errorsByName.get(field.name)}
      onChange={(value) => form.setValue(field, value)}
    />
  );
  const advancedFields = fields.filter(({ isAdvanced }) => isAdvanced);
  const description =
    confirmation?.content ??
    (typeof props.description === 'function' ? props.description(form.values) : props.description);

  return (
    <form ref={element} noValidate onSubmit={handleSubmit}>
      {description && <div class="stack description">{description}</div>}
      <fieldset
        class="stack"
        hidden={fields.length === 0 || confirmation !== undefined}
        disabled={action.isBusy || isFrozen || problems.isFinal}
      >
        <div class="fields">{fields.filter(({ isAdvanced }) => !isAdvanced).map(renderField)}</div>
        {advancedFields.length > 0 && (
          <details>
            <summary>More settings</summary>
            <div class="fields">{advancedFields.map(renderField)}</div>
          </details>
        )}
      </fieldset>
      <ActionFooter
        action={action}
        message={problems.message}
        submitLabel={problems.isFinal ? undefined : (confirmation ?? props).submitLabel}
        isDestructive={props.isDestructive ?? confirmation !== undefined}
        close={close}
      />
    </form>
  );
}
