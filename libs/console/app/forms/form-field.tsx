import type { VNode } from 'preact';
import { useId } from 'preact/hooks';
import { type Field, type FieldValue, getOptions, toFieldValue } from './fields.js';

interface Props<Value = FieldValue> {
  field: Field;
  value: Value;
  error?: string;
  onChange(value: FieldValue): void;
}

const INPUT_TYPES: Partial<Record<string, string>> = { secret: 'password', time: 'datetime-local' };

interface CheckboxProps {
  label: string;
  hint?: string;
  isChecked: boolean;
  isInvalid: boolean;
  onChange(isChecked: boolean): void;
}

function Checkbox({ label, hint, isChecked, isInvalid, onChange }: CheckboxProps): VNode {
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={isChecked}
        aria-invalid={isInvalid}
        onChange={() => onChange(!isChecked)}
      />
      <span>
        {label} {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

function FieldError({ id, children }: { id?: string; children?: string }): VNode | null {
  return children ? (
    <p id={id} class="field-error" role="alert">
      {children}
    </p>
  ) : null;
}

/** Static options are API names with a description; loaded options are ids with a name. */
function CheckboxGroup({ field, value, error, onChange }: Props<string[]>): VNode {
  const options = getOptions(field);
  const unlisted = Object.fromEntries(value.map((option) => [option, '']));
  return (
    <fieldset>
      <legend>{field.label}</legend>
      {field.hint && <small>{field.hint}</small>}
      {!options && <small>Loading…</small>}
      {Object.entries({ ...options, ...unlisted, ...options }).map(([option, text]) => (
        <Checkbox
          key={option}
          label={(field.loadedOptions && text) || option}
          hint={field.loadedOptions ? undefined : text}
          isChecked={value.includes(option)}
          isInvalid={error !== undefined}
          onChange={(isChecked) =>
            onChange(isChecked ? [...value, option] : value.filter((other) => other !== option))
          }
        />
      ))}
      <FieldError>{error}</FieldError>
    </fieldset>
  );
}

/** The blank option comes first, so that no other is selected until the user selects it. */
function SelectOptions({ field, value }: { field: Field; value: string }): VNode {
  const options = getOptions(field);
  const blankLabel = field.placeholder ?? (options ? 'Choose…' : 'Loading…');
  return (
    <>
      {(value === '' || field.placeholder) && <option value="">{blankLabel}</option>}
      {value !== '' && options?.[value] === undefined && <option value={value}>{value}</option>}
      {Object.entries(options ?? {}).map(([option, text]) => (
        <option key={option} value={option} selected={option === value}>
          {text}
        </option>
      ))}
    </>
  );
}

function LabelledControl({ field, value, error, onChange }: Props<string>): VNode {
  const { name, label, type = 'text', hint, placeholder } = field;
  const id = useId();
  const attributes = {
    id,
    value,
    dir: 'auto' as const,
    'data-field': name,
    required: field.isRequired,
    'aria-invalid': error !== undefined,
    'aria-describedby':
      [error && `${id}-error`, hint && `${id}-hint`].join(' ').trim() || undefined,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };

  function renderControl(): VNode {
    if (type === 'json' || type === 'lines')
      return <textarea {...attributes} rows={type === 'json' ? 6 : 3} spellcheck={false} />;
    if (type === 'choice') {
      return (
        <select {...attributes}>
          <SelectOptions field={field} value={value} />
        </select>
      );
    }
    return (
      <input
        {...attributes}
        type={INPUT_TYPES[type] as 'text'}
        inputMode={type === 'number' ? 'numeric' : undefined}
        placeholder={placeholder}
        autocomplete={type === 'secret' ? 'new-password' : 'off'}
      />
    );
  }

  return (
    <div class={`field ${type}`}>
      <label for={id}>{label}</label>
      {renderControl()}
      <FieldError id={`${id}-error`}>{error}</FieldError>
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

function EditorGroup({ field, value, error, onChange }: Props<string>): VNode {
  const { Editor, label, hint } = field;
  return (
    <fieldset>
      <legend>{label}</legend>
      {hint && <small>{hint}</small>}
      {Editor && (
        <Editor
          value={JSON.parse(value) as never}
          isInvalid={error !== undefined}
          onChange={(edited) => onChange(toFieldValue(field, edited))}
        />
      )}
      <FieldError>{error}</FieldError>
    </fieldset>
  );
}

/** One field of a form, with its error beside it. */
export function FormField(props: Props): VNode {
  const { field, value, onChange } = props;
  const { data: loaded, error: loadError } = field.loadedOptions ?? {};
  const error =
    props.error ?? (loadError && !loaded ? 'The choices could not be loaded.' : undefined);

  if (Array.isArray(value)) return <CheckboxGroup {...props} value={value} error={error} />;
  if (field.Editor) return <EditorGroup {...props} value={value as string} error={error} />;
  if (typeof value === 'string') return <LabelledControl {...props} value={value} error={error} />;
  return (
    <div>
      <Checkbox {...field} isChecked={value} isInvalid={error !== undefined} onChange={onChange} />
      <FieldError>{error}</FieldError>
    </div>
  );
}
