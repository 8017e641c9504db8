import type { ApiError } from '../../shared/request.js';
import type { Field } from './fields.js';

const UNKNOWN_OUTCOME_MESSAGE =
  'The server did not confirm this, so it may or may not have taken effect. Trying again is safe: it will not be done twice.';

/** Replaces API messages that instruct a program and not a person. */
const MESSAGES_BY_CODE: Record<string, string> = {
  endpoint_disabled: 'This endpoint is disabled. Enable it first.',
  not_subscribed: 'This event is not among the selected Events.',
  queue_full: 'The line is full.',
  queue_closed: 'The line is closed to newcomers.',
};

const TERMS: [RegExp, string][] = [
  [/\ban integer\b/g, 'a whole number'],
  [/\ban array\b/g, 'a list'],
  [/\ba string\b/g, 'text'],
  [/\bthe caller\b/g, 'your key'],
];

/** An API name in a message. Quoted input, URLs and ids are matched first, and left unchanged. */
const API_NAME_PATTERN =
  /"[^"]*"|\S+:\/\/\S+|\w*\d\w*|\b([a-z]+(?:_[a-z]+)+)\b|^([a-z]+(?:\.[a-z_]+)?)\b/g;

function findField(fields: Field[], apiName: string): Field | undefined {
  return fields.find(({ name, aliases }) => name === apiName || aliases?.includes(apiName));
}

/** A label without its unit: "Claim window (s)" is "Claim window". */
export function getShortLabel({ label }: Field): string {
  return label.replace(/ \(.*\)$/, '');
}

/** The field that `error` is about, if the form has it. */
export function findErrorField(error: ApiError, fields: Field[]): Field | undefined {
  const [fieldPath = '', apiName = ''] =
    /^(\w+)(?:\.\w+)?/.exec(error.details.field ?? error.message) ?? [];
  return findField(fields, fieldPath) ?? findField(fields, apiName);
}

/** Rewrites an API error for a person, with the form's labels in place of API names. */
export function describeError(error: ApiError, fields: Field[] = []): string {
  if (error.isOutcomeUnknown) return UNKNOWN_OUTCOME_MESSAGE;
  if (error.code === 'conflict') {
    if (error.details.current === null) return 'Somebody else removed this meanwhile.';
    if (error.message.includes('If-Match')) return 'Somebody else changed this meanwhile.';
  }
  const message = (MESSAGES_BY_CODE[error.code] ?? error.message).replaceAll(
    API_NAME_PATTERN,
    (match, snakeCaseName?: string, firstWord?: string) => {
      const apiName = snakeCaseName ?? firstWord;
      if (apiName === undefined) return match;
      const field = findField(fields, apiName);
      return field ? getShortLabel(field) : apiName.replace(/_(id|s)$/, '').replaceAll('_', ' ');
    },
  );
  return TERMS.reduce((text, [pattern, term]) => text.replaceAll(pattern, term), message).replace(
    /^./,
    (first) => first.toUpperCase(),
  );
}
