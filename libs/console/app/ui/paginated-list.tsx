import { keepPreviousData } from '@tanstack/preact-query';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Page } from '../../../../src/common/pagination.js';
import { useApiQuery, appendQuery } from '../api.js';
import { listResetCount } from '../route.js';
import { EmptyState, QueryBoundary } from './states.js';

export interface PaginatedListProps<T> {
  path: string;
  /** Sent as `?search=`. */
  search?: string;
  intervalMs?: number;
  limit?: number;
  empty: VNode;
  children: (items: T[]) => ComponentChildren;
}

/** Polls one page of a list at a time, so the cost does not depend on the list's length. */
export function PaginatedList<T>({
  path,
  search = '',
  intervalMs,
  limit = 25,
  empty,
  children,
}: PaginatedListProps<T>): VNode {
  const listPath = appendQuery(path, { search: search.trim(), limit: String(limit) });
  // Cursors belong to one query, so another path, search or reset starts at the first page.
  const queryId = `${listResetCount.value} ${listPath}`;
  const [position, setPosition] = useState({ queryId, cursors: [] as string[] });
  const cursors = position.queryId === queryId ? position.cursors : [];
  const setCursors = (next: string[]): void => setPosition({ queryId, cursors: next });
  const cursor = cursors.at(-1);
  const state = useApiQuery<Page<T>>(appendQuery(listPath, { cursor }), intervalMs, {
    placeholderData: keepPreviousData,
  });

  const noItems = search.trim() ? (
    <EmptyState title="No matches">Nothing here matches “{search.trim()}”.</EmptyState>
  ) : (
    empty
  );
  return (
    <QueryBoundary state={state}>
      {({ data, next_cursor: nextCursor }) => (
        <>
          {data.length === 0 && !cursor ? noItems : children(data)}
          {(nextCursor ?? cursor) && (
            <div class="pager">
              <span class="muted">Page {cursors.length + 1}</span>
              <button aria-disabled={!cursor} onClick={() => setCursors(cursors.slice(0, -1))}>
                Previous
              </button>
              <button
                aria-disabled={!nextCursor}
                onClick={() =>
                  nextCursor && nextCursor !== cursor && setCursors([...cursors, nextCursor])
                }
              >
                Next
              </button>
            </div>
          )}
        </>
      )}
    </QueryBoundary>
  );
}
