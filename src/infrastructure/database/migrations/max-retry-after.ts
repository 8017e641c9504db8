import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Adds `max_retry_after_s` to stored fleets. The new revision makes Redis copy the settings again. */
export class MaxRetryAfter1799401000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    // `settings` is the text of a non-empty JSON object.
    await runner.query(
      `UPDATE fleets SET revision = revision + 1,
        settings = '{"max_retry_after_s":60,' || substr(settings, 2)`,
    );
  }

  /** Older releases ignore the setting. */
  down(): Promise<void> {
    return Promise.resolve();
  }
}
