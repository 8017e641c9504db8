import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../../../infrastructure/database/columns.js';
import { applySettingDefaults, type QueueSettings } from './dto/create-queue.dto.js';

@Entity('walk_in_queues')
export class WalkInQueueEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') workspaceId!: string;
  @Column('simple-json', {
    transformer: { to: (value: unknown) => value, from: applySettingDefaults },
  })
  settings!: QueueSettings;
  @Column('text', { name: 'sealedSecret', nullable: true }) encryptedSecret!: string | null;
  /** Increases with each update, even after a restore, so that Redis can keep the newer copy. */
  @TimeColumn() revisedMs!: number;
  @TimeColumn() createdMs!: number;
}
