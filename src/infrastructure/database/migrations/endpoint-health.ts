import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Adds the state behind `endpoint.failing` and `endpoint.recovered`. */
export class EndpointHealth1799400300001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE webhook_endpoints ADD COLUMN "failureAnnouncedMs" bigint');
    await runner.query(
      `CREATE INDEX webhook_endpoints_unannounced_failures ON webhook_endpoints ("failingSinceMs")
       WHERE "failureAnnouncedMs" IS NULL AND "disabledReason" IS NULL`,
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX webhook_endpoints_unannounced_failures');
    await runner.query('ALTER TABLE webhook_endpoints DROP COLUMN "failureAnnouncedMs"');
  }
}
