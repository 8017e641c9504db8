import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../database/columns.js';

/** Work that a committed change still needs. The row is deleted when every handler has succeeded. */
@Entity('pending_tasks')
export class PendingTaskEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') type!: string;
  @Column('simple-json') payload!: object;
  /** From this time, any node may run the task. */
  @TimeColumn() dueMs!: number;
}
