import type { QueryState } from '../shared/use-polling.js';
import { useFullList } from './api.js';

/** Display names by id. */
export type Names = Record<string, string>;

/** Sorts by name, and appends the id to a name that several items share. */
export function toNames(items: { id: string; name: string }[]): Names {
  const itemsByName = Map.groupBy(items, ({ name }) => name.trim().toLowerCase());
  const entries = [...itemsByName.values()].flatMap((namesakes) =>
    namesakes.map(({ id, name }) => [id, namesakes.length > 1 ? `${name} (${id})` : name] as const),
  );
  return Object.fromEntries(entries.sort(([, a], [, b]) => a.localeCompare(b)));
}

/** The display names of every item of a list route. */
export function useNames(path: string, enabled = true): QueryState<Names> {
  const { data, error } = useFullList<{ id: string; name: string }>(path, enabled);
  return { data: data && toNames(data), error };
}
