import type { TableOptions } from 'typeorm';
import { CreateTables } from './create-tables.js';

export class AuditEntries1799400700000 extends CreateTables {
  protected readonly tables: TableOptions[] = [
    {
      name: 'audit_entries',
      columns: [
        { name: 'id', type: 'text', isPrimary: true },
        { name: 'ownerId', type: 'text' },
        { name: 'workspaceId', type: 'text', isNullable: true },
        { name: 'fleetId', type: 'text', isNullable: true },
        { name: 'action', type: 'text' },
        { name: 'resourceId', type: 'text' },
        { name: 'actor', type: 'text' },
        { name: 'ip', type: 'text', isNullable: true },
        { name: 'requestId', type: 'text' },
        { name: 'changes', type: 'text' },
        { name: 'createdMs', type: 'bigint' },
      ],
      indices: [
        { columnNames: ['createdMs', 'id'] },
        { columnNames: ['ownerId', 'createdMs', 'id'] },
        { columnNames: ['fleetId', 'createdMs', 'id'] },
        { columnNames: ['resourceId', 'createdMs', 'id'] },
      ],
    },
  ];
}
