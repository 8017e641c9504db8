import type { TableForeignKeyOptions, TableOptions } from 'typeorm';
import { CreateTables } from './create-tables.js';

function refers(column: string, table: string, onDelete = 'CASCADE'): TableForeignKeyOptions {
  return {
    columnNames: [column],
    referencedTableName: table,
    referencedColumnNames: ['id'],
    onDelete,
  };
}

export class Tenants1798761700000 extends CreateTables {
  protected readonly tables: TableOptions[] = [
    {
      name: 'accounts',
      columns: [
        { name: 'id', type: 'text', isPrimary: true },
        { name: 'name', type: 'text' },
        { name: 'createdMs', type: 'bigint' },
      ],
    },
    {
      name: 'workspaces',
      columns: [
        { name: 'id', type: 'text', isPrimary: true },
        { name: 'accountId', type: 'text' },
        { name: 'name', type: 'text' },
        { name: 'fleetId', type: 'text', isNullable: true },
        { name: 'personas', type: 'text', isNullable: true },
        { name: 'priority', type: 'integer' },
        { name: 'statedMaxPriority', type: 'integer', isNullable: true },
        { name: 'maxActive', type: 'integer', isNullable: true },
        { name: 'createdMs', type: 'bigint' },
      ],
      indices: [{ columnNames: ['accountId'] }, { columnNames: ['fleetId'] }],
      foreignKeys: [refers('accountId', 'accounts'), refers('fleetId', 'fleets', 'RESTRICT')],
    },
    {
      name: 'keys',
      columns: [
        { name: 'id', type: 'text', isPrimary: true },
        { name: 'hash', type: 'text', isUnique: true },
        { name: 'hint', type: 'text' },
        { name: 'kind', type: 'text' },
        { name: 'name', type: 'text', isNullable: true },
        { name: 'workspaceId', type: 'text', isNullable: true },
        { name: 'accountId', type: 'text', isNullable: true },
        { name: 'fleetId', type: 'text', isNullable: true },
        { name: 'scopes', type: 'text' },
        { name: 'allowedOrigins', type: 'text', isNullable: true },
        { name: 'joinsPerMinute', type: 'integer' },
        { name: 'expiresMs', type: 'bigint', isNullable: true },
        { name: 'createdMs', type: 'bigint' },
      ],
      indices: [
        { columnNames: ['workspaceId'] },
        { columnNames: ['accountId'] },
        { columnNames: ['fleetId'] },
      ],
      foreignKeys: [
        refers('workspaceId', 'workspaces'),
        refers('accountId', 'accounts'),
        refers('fleetId', 'fleets'),
      ],
    },
    {
      name: 'issuers',
      columns: [
        { name: 'id', type: 'text', isPrimary: true },
        { name: 'accountId', type: 'text' },
        { name: 'issuer', type: 'text' },
        { name: 'audience', type: 'text' },
        { name: 'jwksUrl', type: 'text', isNullable: true },
        { name: 'jwks', type: 'text', isNullable: true },
        { name: 'workspaceIds', type: 'text', isNullable: true },
        { name: 'joinsPerMinute', type: 'integer' },
        { name: 'createdMs', type: 'bigint' },
      ],
      indices: [{ columnNames: ['accountId'] }],
      foreignKeys: [refers('accountId', 'accounts')],
    },
  ];
}
