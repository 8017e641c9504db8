import type { TableOptions } from 'typeorm';
import { CreateTables } from './create-tables.js';

export class WalkInVisits1799400400001 extends CreateTables {
  protected readonly tables: TableOptions[] = [
    {
      name: 'walk_in_visits',
      columns: [
        { name: 'queueId', type: 'text', isPrimary: true },
        { name: 'createdMs', type: 'bigint', isPrimary: true },
        { name: 'entryId', type: 'text', isPrimary: true },
        { name: 'workspaceId', type: 'text' },
        { name: 'revision', type: 'integer' },
        { name: 'visit', type: 'text' },
      ],
      indices: [{ columnNames: ['workspaceId', 'createdMs'] }],
      foreignKeys: [
        {
          columnNames: ['queueId'],
          referencedTableName: 'walk_in_queues',
          referencedColumnNames: ['id'],
          onDelete: 'CASCADE',
        },
      ],
    },
  ];
}
