import { Column, Entity, PrimaryColumn } from 'typeorm';
import { BigIntColumn, TimeColumn } from '../../../infrastructure/database/columns.js';

const DAY_MS = 86_400_000;

export const INTERVALS = {
  minute: { durationMs: 60_000, retentionMs: 7 * DAY_MS },
  hour: { durationMs: 3_600_000, retentionMs: 400 * DAY_MS },
  day: { durationMs: DAY_MS, retentionMs: 400 * DAY_MS },
};
export type Interval = keyof typeof INTERVALS;
export const INTERVAL_NAMES = Object.keys(INTERVALS) as Interval[];

export const OWNER_KINDS = ['workspace', 'fleet'] as const;
export type OwnerKind = (typeof OWNER_KINDS)[number];

export type Series = `${OwnerKind}:${Interval}`;

/** One owner's usage of one fleet in one interval. */
@Entity('usage_intervals')
export class UsageEntity {
  @PrimaryColumn('text') series!: Series;
  @TimeColumn({ primary: true }) startMs!: number;
  /** A workspace's id or, for a fleet's total, the fleet's. */
  @PrimaryColumn('text') ownerId!: string;
  @PrimaryColumn('text') fleetId!: string;
  @BigIntColumn() joined!: number;
  @BigIntColumn() cancelled!: number;
  @BigIntColumn() dropped!: number;
  @BigIntColumn() seatMs!: number;
  @BigIntColumn() peakSeats!: number;
  @BigIntColumn() peakWaiting!: number;
  /** The count of started sessions, by their wait in seconds. */
  @Column('simple-json') waits!: Record<string, number>;
}
