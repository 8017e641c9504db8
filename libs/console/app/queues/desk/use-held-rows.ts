import { useRef } from 'preact/hooks';
import type { Entry } from './desk-data.js';

export interface Row {
  entry: Entry;
  /** The entry has left the list, and its row remains only to hold the others in position. */
  isGone: boolean;
}

/**
 * While `isHeld`, every row keeps its index and new entries are appended, so that the row under the
 * pointer is still the same person at the click.
 */
export function useHeldRows(entries: Entry[], isHeld: boolean): Row[] {
  const rows = useRef<Row[]>([]);
  const entriesById = new Map(entries.map((entry) => [entry.id, entry]));
  const heldRows = (isHeld ? rows.current : []).map(({ entry }) => ({
    entry: entriesById.get(entry.id) ?? entry,
    isGone: !entriesById.delete(entry.id),
  }));
  rows.current = [
    ...heldRows,
    ...[...entriesById.values()].map((entry) => ({ entry, isGone: false })),
  ];
  return rows.current;
}
