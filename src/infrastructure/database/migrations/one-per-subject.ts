import type { MigrationInterface, QueryRunner } from 'typeorm';

export class OnePerSubject1799400200000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      'ALTER TABLE "workspaces" ADD COLUMN "onePerSubject" boolean NOT NULL DEFAULT false',
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE "workspaces" DROP COLUMN "onePerSubject"');
  }
}
