import type { TableOptions } from 'typeorm';
import { CreateTables } from './create-tables.js';

export class WalkInQueues1798762400000 extends CreateTables {
  protected readonly tables: TableOptions[] = [
    {
      name: 'walk_in_queues',
      columns: [
        { name: 'id', type: 'text', isPrimary: true },
        { name: 'workspaceId', type: 'text' },
        { name: 'settings', type: 'text' },
        { name: 'sealedSecret', type: 'text', isNullable: true },
        { name: 'revisedMs', type: 'bigint' },
        { name: 'createdMs', type: 'bigint' },
      ],
      indices: [{ columnNames: ['workspaceId', 'id'] }],
      foreignKeys: [
        {
          columnNames: ['workspaceId'],
          referencedTableName: 'workspaces',
          referencedColumnNames: ['id'],
          onDelete: 'CASCADE',
        },
      ],
    },
  ];
}
