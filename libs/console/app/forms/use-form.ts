import { useState } from 'preact/hooks';
import { getShortLabel } from './error-messages.js';
import {
  type Field,
  FieldInputError,
  type FieldValue,
  type FormValues,
  getOptions,
  isSameValue,
  toFieldValue,
  toRequestValue,
} from './fields.js';

/** A function is called on each render with the edits over the initial values. It may use hooks. */
export type FieldSource<Body> =
  Field<Body>[] | ((values: Record<string, unknown>) => Field<Body>[]);

/** Error messages by field name. */
export type FieldErrors = Record<string, string>;

export interface Form {
  fields: Field[];
  /** The edits over the initial values. */
  values: Record<string, unknown>;
  getValue(field: Field): FieldValue;
  setValue(field: Field, value: FieldValue): void;
  /** With `isPartial`, the body has the changed fields; otherwise, those that are not blank. */
  buildBody(isPartial: boolean): { body: Record<string, unknown>; errors: FieldErrors };
}

/** A join field can have a name such as `toString`. */
function getOwnProperty(values: object, name: string): unknown {
  return Object.hasOwn(values, name) ? Reflect.get(values, name) : undefined;
}

/** Holds the user's edits apart from `initialValues`, which can therefore change under them. */
export function useForm(source: FieldSource<Record<string, unknown>>, initialValues: object): Form {
  const [edits, setEdits] = useState<FormValues>({});
  const values = { ...initialValues, ...edits };
  const fields = typeof source === 'function' ? source(values) : source;

  const getInitialValue = (field: Field): FieldValue =>
    toFieldValue(field, getOwnProperty(initialValues, field.name));

  function getValue(field: Field): FieldValue {
    const edit = getOwnProperty(edits, field.name) as FieldValue | undefined;
    if (edit === undefined) return getInitialValue(field);
    // A selection is not sent while another field's value excludes it from the options.
    const options = getOptions(field);
    if (!options) return edit;
    if (Array.isArray(edit)) return edit.filter((option) => option in options);
    return String(edit) in options ? edit : '';
  }

  function setValue(field: Field, value: FieldValue): void {
    const isReverted = isSameValue(value, getInitialValue(field));
    setEdits(({ [field.name]: _previous, ...others }) =>
      isReverted ? others : { ...others, [field.name]: value },
    );
  }

  function buildBody(isPartial: boolean): ReturnType<Form['buildBody']> {
    const entries: [string, unknown][] = [];
    const errors: [string, string][] = [];
    for (const field of fields) {
      try {
        const value = toRequestValue(field, getValue(field));
        const isChanged = !isSameValue(getValue(field), getInitialValue(field));
        if (isPartial ? isChanged : value !== null) entries.push([field.name, value]);
      } catch (error) {
        if (!(error instanceof FieldInputError)) throw error;
        errors.push([field.name, `${getShortLabel(field)} ${error.message}.`]);
      }
    }
    return { body: Object.fromEntries(entries), errors: Object.fromEntries(errors) };
  }

  return { fields, values, getValue, setValue, buildBody };
}
