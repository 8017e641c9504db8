import { Column, Entity, PrimaryColumn } from 'typeorm';

export interface PodSettings {
  seats: number;
  personas?: string[];
  connect_url?: string;
  ttl_s?: number;
  draining?: boolean;
}

/**
 * The SQL backup of a pod, restored to Redis if Redis restarts empty. A pod with `ttl_s` has no row:
 * it may be down by then, and otherwise its next PUT registers it again.
 */
@Entity('pods')
export class PodEntity {
  @PrimaryColumn('text') fleetId!: string;
  @PrimaryColumn('text') host!: string;
  @Column('simple-json') settings!: PodSettings;
}
