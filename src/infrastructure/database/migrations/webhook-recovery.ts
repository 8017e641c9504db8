import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Adds a delivery's next attempt time, and an endpoint's headers and list of old secrets. */
export class WebhookRecovery1799400300000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const statements = [
      'ALTER TABLE deliveries ADD COLUMN "nextAttemptMs" bigint',
      `ALTER TABLE webhook_endpoints ADD COLUMN "headers" text NOT NULL DEFAULT '[]'`,
      `ALTER TABLE webhook_endpoints ADD COLUMN "oldSecrets" text NOT NULL DEFAULT '[]'`,
      `UPDATE webhook_endpoints SET "oldSecrets" =
         '[{"encryptedSecret":"' || "sealedOldSecret" || '","expiresMs":' || "overlapEndsMs" || '}]'
       WHERE "sealedOldSecret" IS NOT NULL`,
      'ALTER TABLE webhook_endpoints DROP COLUMN "sealedOldSecret"',
      'ALTER TABLE webhook_endpoints DROP COLUMN "overlapEndsMs"',
    ];
    for (const statement of statements) await runner.query(statement);
  }

  down(): Promise<void> {
    throw new Error('This migration cannot be reverted: restore a backup.');
  }
}
