import { getShortLabel } from './error-messages.js';
import { type Field, getOptions, isSameValue, toFieldValue } from './fields.js';

function formatValue(field: Field, apiValue: unknown): string {
  const value = toFieldValue(field, apiValue);
  if (typeof value === 'boolean') return value ? 'on' : 'off';
  if (field.type === 'json') return 'different';
  const getLabel = (item: string): string => getOptions(field)?.[item] ?? item;
  const text = Array.isArray(value)
    ? value.map((item) => (field.loadedOptions ? getLabel(item) : item)).join(', ')
    : getLabel(value);
  return text === '' ? 'blank' : `“${text}”`;
}

/** Tells the user of an edit form what somebody else changed since it was opened. */
export function describeConflict(fields: Field[], before: object, after: object): string {
  const read = (values: object, { name }: Field): unknown => Reflect.get(values, name);
  const changes = fields
    .filter(
      (field) =>
        !isSameValue(
          toFieldValue(field, read(before, field)),
          toFieldValue(field, read(after, field)),
        ),
    )
    .map((field) => `${getShortLabel(field)} is now ${formatValue(field, read(after, field))}`);
  const summary = changes.length > 0 ? `: ${changes.join('; ')}` : '';
  return `Not saved. Somebody else changed this meanwhile${summary}. Your edits are still here: save again to apply them.`;
}
