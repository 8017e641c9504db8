import { type Field, FieldInputError } from '../forms/fields.js';

/** Stands for a stored value, which the API never returns. */
const STORED_VALUE = '(unchanged)';

function parseHeaders(text: string): Record<string, string | true> {
  const headers = new Map<string, string | true>();
  for (const line of text.split('\n').filter((candidate) => candidate.trim())) {
    const [, name, value] = /^\s*([^:\s]+)\s*:\s*(.*?)\s*$/.exec(line) ?? [];
    if (!name || !value) throw new FieldInputError('must have the form “Name: value” on each line');
    if (headers.has(name)) throw new FieldInputError(`has ${name} twice`);
    headers.set(name, value === STORED_VALUE || value);
  }
  return Object.fromEntries(headers);
}

export function formatStoredHeaders(names: string[]): string {
  return names.map((name) => `${name}: ${STORED_VALUE}`).join('\n');
}

export const HEADERS_FIELD: Field<{ headers?: unknown }> = {
  name: 'headers',
  label: 'Request headers',
  type: 'lines',
  parse: parseHeaders,
  hint: 'One “Name: value” a line. Values are never shown again.',
  isAdvanced: true,
};
