import { createDatabase } from './postgres.js';
import { createTempDirectory } from './temp-resources.js';

export const ADMIN_KEY = 'test-admin-key-0123456789abcdef';

/** Settings for a new, empty installation on the stores that this test run uses. */
export async function createTestEnvironment(): Promise<Record<string, string | undefined>> {
  const postgresUrl = process.env.TEST_POSTGRES_URL;
  return {
    PORT: '0',
    DATA_DIR: createTempDirectory(),
    DATABASE_URL: postgresUrl && (await createDatabase(postgresUrl)),
    ADMIN_KEY,
    MASTER_KEY: 'test-master-key-0123456789abcdef0123',
    LOG_LEVEL: 'error',
    WEBHOOK_ALLOW_CIDRS: '127.0.0.0/8',
  };
}
