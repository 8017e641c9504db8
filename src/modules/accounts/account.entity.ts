import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../../infrastructure/database/columns.js';
import { createId } from '../../common/ids.js';

@Entity('accounts')
export class AccountEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') name!: string;
  @TimeColumn() createdMs!: number;
}

export function createAccount(name: string): AccountEntity {
  return { id: createId('acct'), name, createdMs: Date.now() };
}
