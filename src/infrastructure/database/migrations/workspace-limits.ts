import type { MigrationInterface, QueryRunner } from 'typeorm';

const COLUMNS = {
  maxSeats: 'integer',
  guaranteedSeats: 'integer NOT NULL DEFAULT 0',
  weight: 'integer NOT NULL DEFAULT 1',
  maxWaiting: 'integer',
  limitsRevision: 'integer NOT NULL DEFAULT 0',
};

/** Plain SQL, because TypeORM would re-create the table on SQLite and cascade to its children. */
export class WorkspaceLimits1799400100001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const [name, definition] of Object.entries(COLUMNS)) {
      await runner.query(`ALTER TABLE "workspaces" ADD COLUMN "${name}" ${definition}`);
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const name of Object.keys(COLUMNS)) {
      await runner.query(`ALTER TABLE "workspaces" DROP COLUMN "${name}"`);
    }
  }
}
