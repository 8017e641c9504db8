import type { TableOptions } from 'typeorm';
import { CreateTables } from './create-tables.js';

export class Installation1798761500000 extends CreateTables {
  protected readonly tables: TableOptions[] = [
    {
      name: 'installation',
      columns: [
        { name: 'name', type: 'text', isPrimary: true },
        { name: 'value', type: 'text' },
      ],
    },
  ];
}
