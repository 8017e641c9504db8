import type { TableColumnOptions, TableOptions } from 'typeorm';
import { CreateTables } from './create-tables.js';

const USAGE_FIGURES = ['joined', 'cancelled', 'dropped', 'seatMs', 'peakSeats', 'peakWaiting'];

/** No foreign keys: usage outlives its workspace, and history is deleted in batches. */
export class UsageAndHistory1799400600001 extends CreateTables {
  protected readonly tables: TableOptions[] = [
    {
      name: 'usage_intervals',
      columns: [
        { name: 'series', type: 'text', isPrimary: true },
        { name: 'startMs', type: 'bigint', isPrimary: true },
        { name: 'ownerId', type: 'text', isPrimary: true },
        { name: 'fleetId', type: 'text', isPrimary: true },
        ...USAGE_FIGURES.map((name): TableColumnOptions => ({ name, type: 'bigint' })),
        { name: 'waits', type: 'text' },
      ],
      indices: [
        { name: 'usage_by_owner', columnNames: ['series', 'ownerId', 'startMs', 'fleetId'] },
        { name: 'usage_by_fleet', columnNames: ['series', 'fleetId', 'startMs', 'ownerId'] },
      ],
    },
    {
      name: 'history_rows',
      columns: [
        { name: 'id', type: 'text', isPrimary: true },
        { name: 'workspaceId', type: 'text' },
        { name: 'fleetId', type: 'text' },
        { name: 'ticketKey', type: 'text', isNullable: true },
        { name: 'sessionId', type: 'text', isNullable: true },
        { name: 'subject', type: 'text', isNullable: true },
        { name: 'persona', type: 'text', isNullable: true },
        { name: 'joinedMs', type: 'bigint' },
        { name: 'seatedMs', type: 'bigint', isNullable: true },
        { name: 'endedMs', type: 'bigint' },
        { name: 'outcome', type: 'text' },
      ],
      indices: [
        { columnNames: ['workspaceId', 'id'] },
        { columnNames: ['fleetId', 'id'] },
        { columnNames: ['subject', 'workspaceId', 'id'], where: 'subject IS NOT NULL' },
        { columnNames: ['ticketKey'], where: '"ticketKey" IS NOT NULL' },
      ],
    },
    {
      name: 'history_logs',
      columns: [
        { name: 'workspaceId', type: 'text', isPrimary: true },
        { name: 'rowCount', type: 'integer' },
        { name: 'lastEntryIds', type: 'text' },
      ],
    },
  ];
}
