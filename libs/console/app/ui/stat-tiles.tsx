import type { VNode } from 'preact';

/** Live figures by title, each with the words that follow it. */
export function StatTiles({
  items,
}: {
  items: Record<string, [value: string, note: string]>;
}): VNode {
  return (
    <div class="tiles">
      {Object.entries(items).map(([title, [value, note]]) => (
        <section key={title} class="card" aria-label={title}>
          <h2>{title}</h2>
          <p>
            <strong>{value}</strong> <span class="muted">{note}</span>
          </p>
        </section>
      ))}
    </div>
  );
}
