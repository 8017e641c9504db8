import type { TableOptions } from 'typeorm';
import { CreateTables } from './create-tables.js';

export class Fleets1798761600000 extends CreateTables {
  protected readonly tables: TableOptions[] = [
    {
      name: 'fleets',
      columns: [
        { name: 'id', type: 'text', isPrimary: true },
        { name: 'name', type: 'text' },
        { name: 'settings', type: 'text' },
        { name: 'revision', type: 'bigint' },
        { name: 'createdMs', type: 'bigint' },
      ],
    },
    {
      name: 'pods',
      columns: [
        { name: 'fleetId', type: 'text', isPrimary: true },
        { name: 'host', type: 'text', isPrimary: true },
        { name: 'settings', type: 'text' },
      ],
      foreignKeys: [
        {
          columnNames: ['fleetId'],
          referencedTableName: 'fleets',
          referencedColumnNames: ['id'],
          onDelete: 'CASCADE',
        },
      ],
    },
  ];
}
