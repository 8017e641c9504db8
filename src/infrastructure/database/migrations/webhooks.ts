import type { TableOptions } from 'typeorm';
import { CreateTables } from './create-tables.js';

export class Webhooks1798762000000 extends CreateTables {
  protected readonly tables: TableOptions[] = [
    {
      name: 'webhook_endpoints',
      columns: [
        { name: 'id', type: 'text', isPrimary: true },
        { name: 'workspaceId', type: 'text' },
        { name: 'url', type: 'text' },
        { name: 'events', type: 'text' },
        { name: 'description', type: 'text', isNullable: true },
        { name: 'disabledReason', type: 'text', isNullable: true },
        { name: 'failingSinceMs', type: 'bigint', isNullable: true },
        { name: 'sealedSecret', type: 'text' },
        { name: 'sealedOldSecret', type: 'text', isNullable: true },
        { name: 'overlapEndsMs', type: 'bigint', isNullable: true },
        { name: 'createdMs', type: 'bigint' },
      ],
      indices: [{ columnNames: ['workspaceId'] }],
      foreignKeys: [
        {
          columnNames: ['workspaceId'],
          referencedTableName: 'workspaces',
          referencedColumnNames: ['id'],
          onDelete: 'CASCADE',
        },
      ],
    },
    {
      // No foreign key: one deleted workspace would fail a batch that holds everyone's rows.
      name: 'deliveries',
      columns: [
        { name: 'destinationId', type: 'text', isPrimary: true },
        { name: 'id', type: 'text', isPrimary: true },
        { name: 'workspaceId', type: 'text' },
        { name: 'type', type: 'text' },
        { name: 'subject', type: 'text' },
        { name: 'status', type: 'text' },
        { name: 'attempts', type: 'text' },
        { name: 'body', type: 'text' },
      ],
      indices: [{ columnNames: ['destinationId', 'status', 'id'], where: `status <> 'succeeded'` }],
    },
    {
      name: 'delivery_attachments',
      columns: [
        { name: 'destinationId', type: 'text', isPrimary: true },
        { name: 'subject', type: 'text', isPrimary: true },
        { name: 'json', type: 'text' },
        { name: 'createdMs', type: 'bigint' },
      ],
    },
  ];
}
