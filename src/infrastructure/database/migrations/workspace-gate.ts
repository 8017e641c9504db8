import type { MigrationInterface, QueryRunner } from 'typeorm';

export class WorkspaceGate1799400900001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE "workspaces" ADD COLUMN "gate" text');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE "workspaces" DROP COLUMN "gate"');
  }
}
