import type { VNode } from 'preact';
import { formatLabel } from '../../../shared/format.js';

function formatValue(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

/** An entry's metadata, which may be any JSON value: `name` first, then the other fields. */
export function EntryMetadata({ metadata }: { metadata: unknown }): VNode {
  const isRecord = Object.getPrototypeOf(metadata ?? {}) === Object.prototype;
  const { name, ...rest } = (isRecord ? metadata : { name: metadata }) as { name?: unknown };
  const details = Object.entries(rest)
    .map(([field, value]) => `${formatLabel(field)}: ${formatValue(value)}`)
    .join(' · ');
  return (
    <span class="person">
      <strong dir="auto">{formatValue(name)}</strong> <small title={details}>{details}</small>
    </span>
  );
}
