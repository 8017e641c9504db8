import { Column } from 'typeorm';

/** An integer of up to 53 bits, which node-postgres would return as a string. */
export function BigIntColumn(
  options: { nullable?: boolean; primary?: boolean } = {},
): PropertyDecorator {
  return Column('bigint', {
    ...options,
    transformer: {
      to: (value: unknown) => value,
      from: (value: string | number | null) => (value === null ? null : Number(value)),
    },
  });
}

/** A time in epoch milliseconds: the only format that SQLite and PostgreSQL store identically. */
export const TimeColumn = BigIntColumn;
