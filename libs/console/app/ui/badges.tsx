import type { ComponentChildren, VNode } from 'preact';

export type Tone = 'good' | 'warn' | 'bad';

export function Badge({ tone, children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone ?? ''}`}>{children}</span>;
}

const DATE_TIME_FORMAT = new Intl.DateTimeFormat(undefined, {
  dateStyle: 'medium',
  timeStyle: 'short',
});
const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

/** Shows the time, and also the date unless it is today. */
export function Time({ at }: { at: string | number }): VNode {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return (
    <time dateTime={date.toISOString()} title={date.toISOString()}>
      {(isToday ? TIME_FORMAT : DATE_TIME_FORMAT).format(date)}
    </time>
  );
}

export function Tags({ items }: { items: readonly string[] }): VNode {
  return (
    <span class="tags">
      {items.map((tag) => (
        <code key={tag}>{tag}</code>
      ))}
    </span>
  );
}

/** Labelled values. Null, undefined and false values are omitted. */
export function DescriptionList({ items }: { items: Record<string, ComponentChildren> }): VNode {
  const entries = Object.entries(items).filter(([, value]) => (value ?? false) !== false);
  return (
    <dl class="facts">
      {entries.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
