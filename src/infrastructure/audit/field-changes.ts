import { isDeepStrictEqual } from 'node:util';
import type { FieldChanges } from './audit-entry.entity.js';

const REDACTED = '[redacted]';
const MAX_VALUE_LENGTH = 2048;
/** They identify a resource or its revision, and are not settings. */
const IGNORED_FIELDS = new Set(['id', 'version', 'created_at']);

/** A field whose changes are recorded without its value. */
export class RedactedValue {
  constructor(readonly value: unknown) {}

  toJSON(): string | null {
    return this.value === null ? null : REDACTED;
  }
}

/** The fields that differ, with secrets redacted. A null field and an absent one are equivalent. */
export function getFieldChanges(before: object = {}, after: object = {}): FieldChanges {
  const changes: FieldChanges = {};
  for (const name of new Set(Object.keys({ ...before, ...after })).difference(IGNORED_FIELDS)) {
    const [from, to] = [before, after].map((fields) => getValue(fields, name));
    if (isDeepStrictEqual(from, to)) continue;
    changes[name] = { from: toStoredValue(name, from), to: toStoredValue(name, to) };
  }
  return changes;
}

function getValue(fields: object, name: string): unknown {
  const value = (fields as Record<string, unknown>)[name] ?? null;
  return value instanceof RedactedValue && value.value === null ? null : value;
}

function toStoredValue(name: string, value: unknown): unknown {
  const json = JSON.stringify(value, (key, member: unknown) =>
    (key || name).endsWith('url') && typeof member === 'string' ? redactUrl(member) : member,
  );
  return json.length > MAX_VALUE_LENGTH ? `[${json.length} characters]` : JSON.parse(json);
}

/** Keeps the scheme and the host: receivers put tokens in the user info, the path or the query. */
function redactUrl(text: string): string {
  const url = URL.parse(text);
  if (!url?.host) return REDACTED;
  const origin = `${url.protocol}//${url.host}`;
  return [origin, `${origin}/`].includes(url.href) ? origin : `${origin}/${REDACTED}`;
}
