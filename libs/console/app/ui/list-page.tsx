import type { ComponentChildren, VNode } from 'preact';
import { appendQuery } from '../api.js';
import { useRouteParameter } from '../route.js';
import { PageHeading, Panel } from './headings.js';
import { SearchField } from './search-field.js';
import { Table, type TableProps } from './table.js';

export interface ListProps<T> extends Omit<TableProps<T>, 'label' | 'search'> {
  title: string;
  create?: [label: string, open: () => void];
  /** Newest first by default, so that a new item is on the first page. */
  order?: 'asc' | 'desc';
  /** Controls beside the search field. Keep their state in `useRouteParameter`. */
  filters?: ComponentChildren;
}

function useList<T extends object>(
  { title, create, order = 'desc', filters, path, ...table }: ListProps<T>,
  searchParameter: string,
  createClass?: string,
): Record<'toolbar' | 'table', VNode> {
  const [search, setSearch] = useRouteParameter(searchParameter);
  return {
    toolbar: (
      <>
        {filters}
        <SearchField label={`Search ${title.toLowerCase()}`} value={search} onChange={setSearch} />
        {create && (
          <button class={createClass} onClick={create[1]}>
            {create[0]}
          </button>
        )}
      </>
    ),
    table: (
      <Table<T> {...table} label={title} path={appendQuery(path, { order })} search={search} />
    ),
  };
}

/** A page with one searchable table and an optional create button. */
export function ListPage<T extends object>(props: ListProps<T> & { note?: string }): VNode {
  const { toolbar, table } = useList(props, 'search', 'primary');
  return (
    <>
      <PageHeading title={props.title} note={props.note}>
        {toolbar}
      </PageHeading>
      <div class="card">{table}</div>
    </>
  );
}

/** The same, as one of several panels on a page. */
export function ListPanel<T extends object>(props: ListProps<T>): VNode {
  const { toolbar, table } = useList(props, props.title.toLowerCase().replaceAll(/\W+/g, '-'));
  return (
    <Panel title={props.title} toolbar={toolbar}>
      {table}
    </Panel>
  );
}
