import { createValidationError } from '../../common/errors/api-error.js';
import { extractRawMember } from '../../common/raw-json.js';

const MAX_METADATA_BYTES = 8 * 1024;

/** The `metadata` of a request's body as JSON text, preserving every number's digits. */
export function extractRawMetadata(bodyText: string): string {
  return assertMetadataSize(extractRawMember(bodyText, 'metadata') ?? '{}');
}

export function assertMetadataSize(metadata: string): string {
  if (Buffer.byteLength(metadata) > MAX_METADATA_BYTES) {
    throw createValidationError(
      'metadata',
      `must be at most ${MAX_METADATA_BYTES / 1024} KiB of JSON`,
    );
  }
  return metadata;
}

/** JSON text of an object with the fields of `before`, then `metadata`, then those of `after`. */
export function serializeWithMetadata(before: object, metadata: string, after: object): string {
  const [head, tail] = [JSON.stringify(before), JSON.stringify(after)];
  return `${head.slice(0, -1)},"metadata":${metadata},${tail.slice(1)}`;
}

/** Parses JSON text into a value that `JSON.stringify` writes with every number's original digits. */
export function toRawJsonValue(text: string): object {
  const { rawJSON } = JSON as unknown as { rawJSON: (source: string) => unknown };
  const preserveNumber = (_key: string, value: unknown, context?: { source: string }): unknown =>
    typeof value === 'number' && context ? rawJSON(context.source) : value;
  return JSON.parse(text, preserveNumber) as object;
}
