import type { ComponentChildren, VNode } from 'preact';
import type { QueryState } from '../../shared/use-polling.js';

export function ErrorMessage({ children }: { children?: string }): VNode | null {
  return children ? (
    <p class="notice bad" role="alert">
      {children}
    </p>
  ) : null;
}

interface QueryBoundaryProps<T> {
  state: QueryState<T>;
  children: (data: T) => ComponentChildren;
}

/** Renders a query's data. After an error it keeps the last data and marks it as stale. */
export function QueryBoundary<T>({
  state: { data, error },
  children,
}: QueryBoundaryProps<T>): VNode {
  const suffix = data === undefined ? '' : ' What you see may be out of date.';
  return (
    <>
      <ErrorMessage>{error && error.message + suffix}</ErrorMessage>
      {data !== undefined && children(data)}
      {data === undefined && !error && <div class="loading" role="status" aria-label="Loading" />}
    </>
  );
}

export function EmptyState(props: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <strong>{props.title}</strong>
      <p class="muted">{props.children}</p>
    </div>
  );
}
