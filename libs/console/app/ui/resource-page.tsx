import type { ComponentChildren, VNode } from 'preact';
import { useApiQuery } from '../api.js';
import { PageHeading, type PageHeadingProps } from './headings.js';
import { EmptyState, QueryBoundary } from './states.js';

interface Props<T> {
  path: string;
  /** Such as "fleet". */
  noun: string;
  back: NonNullable<PageHeadingProps['back']>;
  intervalMs?: number;
  children: (resource: T) => ComponentChildren;
}

/** Polls one resource for its page. If it is deleted, the page says so and polling stops. */
export function ResourcePage<T>({ path, noun, back, intervalMs, children }: Props<T>): VNode {
  const state = useApiQuery<T>(path, intervalMs);
  if (state.error?.code !== 'not_found')
    return <QueryBoundary state={state}>{children}</QueryBoundary>;
  return (
    <>
      <PageHeading title="Not found" back={back} />
      <div class="card" role="alert">
        <EmptyState title={`This ${noun} does not exist`}>
          It was deleted, or the link is wrong.
        </EmptyState>
      </div>
    </>
  );
}
