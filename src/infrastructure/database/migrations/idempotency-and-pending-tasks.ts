import type { TableOptions } from 'typeorm';
import { CreateTables } from './create-tables.js';

export class IdempotencyAndPendingTasks1799400000001 extends CreateTables {
  protected readonly tables: TableOptions[] = [
    {
      name: 'idempotency_records',
      columns: [
        { name: 'id', type: 'text', isPrimary: true },
        { name: 'quotaGroup', type: 'text' },
        { name: 'requestDigest', type: 'text' },
        { name: 'encryptedResponse', type: 'text', isNullable: true },
        { name: 'expiresMs', type: 'bigint' },
      ],
      indices: [{ columnNames: ['quotaGroup', 'expiresMs'] }, { columnNames: ['expiresMs'] }],
    },
    {
      name: 'pending_tasks',
      columns: [
        { name: 'id', type: 'text', isPrimary: true },
        { name: 'type', type: 'text' },
        { name: 'payload', type: 'text' },
        { name: 'dueMs', type: 'bigint' },
      ],
      indices: [{ columnNames: ['dueMs'] }],
    },
  ];
}
