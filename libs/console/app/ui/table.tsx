import type { ComponentChildren, VNode } from 'preact';
import type { Resource } from '../api.js';
import { PaginatedList, type PaginatedListProps } from './paginated-list.js';

type CellRenderer<T> = (item: T) => ComponentChildren;

export interface TableProps<T> extends Omit<PaginatedListProps<T>, 'children'> {
  label: string;
  /** Cell renderers by column heading. */
  columns: Record<string, CellRenderer<T>>;
  actions?: CellRenderer<T>;
  /** Identifies a row. It is required unless the items are a `Resource`. */
  getRowKey?(item: T): string;
}

function getResourceKey(item: object): string {
  const resource = item as Resource;
  return 'id' in resource ? resource.id : resource.host;
}

/** Renders a paginated list route as a table. In a narrow container each row becomes a card. */
export function Table<T extends object>(props: TableProps<T>): VNode {
  const { label, columns, actions, getRowKey = getResourceKey, ...list } = props;
  const renderRow = (item: T): VNode => (
    <tr key={getRowKey(item)}>
      {Object.entries(columns).map(([heading, renderCell]) => (
        <td key={heading} data-label={heading}>
          {renderCell(item)}
        </td>
      ))}
      {actions && <td class="actions">{actions(item)}</td>}
    </tr>
  );
  return (
    <PaginatedList<T> {...list}>
      {(items) => (
        <div class="table">
          <table aria-label={label}>
            <thead>
              <tr>
                {Object.keys(columns).map((heading) => (
                  <th key={heading}>{heading}</th>
                ))}
                {actions && (
                  <th>
                    <span class="unseen">Actions</span>
                  </th>
                )}
              </tr>
            </thead>
            <tbody>{items.map(renderRow)}</tbody>
          </table>
        </div>
      )}
    </PaginatedList>
  );
}

/** A row's first cell: its name, as a link if it has a page, above what tells namesakes apart. */
export function NameCell(props: { name: string; detail?: string | null; route?: string }): VNode {
  const { name, detail, route } = props;
  return (
    <>
      {route ? <a href={`#/${route}`}>{name}</a> : <strong>{name}</strong>} <small>{detail}</small>
    </>
  );
}
