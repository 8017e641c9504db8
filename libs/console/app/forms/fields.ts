import type { VNode } from 'preact';
import type { QueryState } from '../../shared/use-polling.js';

/** The value of one field while the form is being edited. */
export type FieldValue = string | boolean | string[];
export type FormValues = Record<string, FieldValue>;
/** Labels by value. */
export type Options = Record<string, string>;

export interface EditorProps<Value> {
  value: Value;
  isInvalid: boolean;
  onChange(value: Value): void;
}

export interface Field<Body = Record<string, unknown>> {
  name: keyof Body & string;
  label: string;
  /** `list` is comma-separated text; `choice` and `choices` select one or several options. */
  type?:
    | 'text'
    | 'secret'
    | 'number'
    | 'time'
    | 'json'
    | 'lines'
    | 'flag'
    | 'list'
    | 'choice'
    | 'choices';
  /** Replaces the text area of a `json` field with controls for its parsed value. */
  Editor?: (props: EditorProps<never>) => VNode;
  options?: Options;
  /** Options that come from the server, such as the result of `useNames`. */
  loadedOptions?: QueryState<Options>;
  hint?: string;
  /** What a blank means, such as "No limit". An example belongs in `hint`. */
  placeholder?: string;
  isRequired?: boolean;
  /** Collapsed under "More settings". */
  isAdvanced?: boolean;
  /** Converts non-blank text to the API's value. It throws `FieldInputError` for bad text. */
  parse?: (text: string) => unknown;
  /** Other API names that errors report for this field. */
  aliases?: string[];
}

/** An input that cannot be sent. The message follows the field's label. */
export class FieldInputError extends Error {}

export function markAdvanced<Body>(fields: Field<Body>[]): Field<Body>[] {
  return fields.map((field) => ({ ...field, isAdvanced: true }));
}

/** Undefined while the options are loading. */
export function getOptions({ options, loadedOptions }: Field): Options | undefined {
  return loadedOptions ? loadedOptions.data : options;
}

/** Formats an instant for `datetime-local`, in the browser's time zone. */
function toLocalDateTime(instant: string): string {
  const date = new Date(instant);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** Converts an API value to what the field's control shows. */
export function toFieldValue({ type }: Field, value: unknown): FieldValue {
  if (type === 'flag') return value === true;
  if (type === 'choices') return (value ?? []) as string[];
  if (value === null || value === undefined) return '';
  if (type === 'time') return toLocalDateTime(value as string);
  if (type === 'json') return JSON.stringify(value, null, 2);
  return Array.isArray(value) ? value.join(', ') : String(value as string);
}

export function isSameValue(a: FieldValue, b: FieldValue): boolean {
  return Array.isArray(a) && Array.isArray(b)
    ? a.length === b.length && a.every((item) => b.includes(item))
    : a === b;
}

function parseNumber(text: string): number {
  const digits = /^\d{1,3}([, ]\d{3})+$/.test(text) ? text.replaceAll(/[, ]/g, '') : text;
  if (!/^-?\d+(\.\d+)?$/.test(digits)) throw new FieldInputError('must be a number');
  return Number(digits);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new FieldInputError('is not valid JSON');
  }
}

function parseText({ type }: Field, text: string): unknown {
  if (type === 'number') return parseNumber(text);
  if (type === 'time') return new Date(text).toISOString();
  if (type === 'json') return parseJson(text);
  if (type !== 'list') return text;
  const items = text.split(/\s*,\s*/).filter(Boolean);
  return items.length > 0 ? items : null;
}

/** Converts a control's value to an API value, in which a blank is null. */
export function toRequestValue(field: Field, value: FieldValue): unknown {
  if (typeof value === 'boolean') return value;
  if (Array.isArray(value)) {
    if (field.isRequired && value.length === 0)
      throw new FieldInputError('needs at least one choice');
    return value;
  }
  const text = field.type === 'secret' ? value : value.trim();
  if (text !== '') return field.parse ? field.parse(text) : parseText(field, text);
  if (field.isRequired) throw new FieldInputError('is required');
  return null;
}
