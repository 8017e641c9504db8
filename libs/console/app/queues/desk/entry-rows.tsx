import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Entry } from './desk-data.js';
import { EntryMetadata } from './entry-metadata.js';
import { useHeldRows } from './use-held-rows.js';

interface Props {
  label: string;
  entries: Entry[];
  renderDetails(entry: Entry): ComponentChildren;
  renderActions(entry: Entry): ComponentChildren;
}

/** A list of entries that does not move under a mouse pointer. A key press releases it. */
export function EntryRows({ label, entries, renderDetails, renderActions }: Props): VNode {
  const [isHeld, setHeld] = useState(false);
  useEffect(() => {
    const releaseRows = (): void => setHeld(false);
    addEventListener('keydown', releaseRows);
    return () => removeEventListener('keydown', releaseRows);
  }, []);
  return (
    <ul
      class="entries"
      aria-label={label}
      onPointerMove={({ pointerType }) => setHeld(pointerType !== 'touch')}
      onPointerLeave={() => setHeld(false)}
    >
      {useHeldRows(entries, isHeld).map(({ entry, isGone }) => (
        <li key={entry.id} inert={isGone}>
          <span class="number">{entry.label}</span>
          <div class="who">
            <EntryMetadata metadata={entry.metadata} />
            <small>{renderDetails(entry)}</small>
          </div>
          <div class="actions">{renderActions(entry)}</div>
        </li>
      ))}
    </ul>
  );
}
