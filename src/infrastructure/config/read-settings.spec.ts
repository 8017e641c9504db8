import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { StartupError } from '../../common/errors/startup-error.js';
import { parseEnvFile, readSettings } from './read-settings.js';

const KEYS = { ADMIN_KEY: 'a'.repeat(24), MASTER_KEY: 'm'.repeat(32) };

test('the defaults listen on loopback, and allow webhooks no private address', () => {
  expect(readSettings({ PORT: '', HOST: ' ' })).toMatchObject({
    host: '127.0.0.1',
    port: 3000,
    trustProxy: ['127.0.0.0/8', '::1/128'],
    redis: undefined,
    database: undefined,
    webhooks: { allowCidrs: [], disableAfterS: 432_000 },
    fleetDefaults: { idle_s: 12, notify_idle_s: 300, claim_window_s: 45, max_lapses: 2 },
  });
});

test('list settings accept spaces and a trailing comma', () => {
  const { webhooks } = readSettings({
    WEBHOOK_ALLOW_CIDRS: ' 127.0.0.0/8 , ::1,',
    WEBHOOK_RETRY_SCHEDULE_S: '1, 2,3',
  });
  expect(webhooks).toMatchObject({
    allowCidrs: ['127.0.0.0/8', '::1/128'],
    retryScheduleS: [1, 2, 3],
  });
});

test.each([
  [{ PORT: '65536' }, 'PORT must be an integer from 0 to 65535.'],
  [{ QUEUE_CLAIM_WINDOW_S: '1.5' }, 'QUEUE_CLAIM_WINDOW_S must be an integer'],
  [{ QUEUE_IDLE_S: '3' }, 'QUEUE_RETRY_AFTER_S (3) must be less than QUEUE_IDLE_S (3).'],
  [{ TRUST_PROXY: '0.0.0.0/0' }, 'TRUST_PROXY must not include a /0 range'],
  [{ TRUST_PROXY: '::1, ::/0' }, 'TRUST_PROXY must not include a /0 range'],
  [{ DATA_DIR: '~/anteroom' }, 'DATA_DIR must be a path that does not start with ~'],
  [{ PUBLIC_URL: 'https://localhost/?site=1' }, 'with no query or fragment'],
  [{ ADMIN_KEY: 'short' }, 'ADMIN_KEY must be at least 24'],
  [{ REDIS_URL: 'localhost:6379' }, 'REDIS_URL must be a URL that starts with redis://'],
  [{ WEBHOOK_ALLOW_CIDRS: '127.1' }, 'WEBHOOK_ALLOW_CIDRS must be'],
  [{ DATABASE_URL: 'postgres://localhost', ...KEYS, MASTER_KEY: '' }, 'MASTER_KEY is required'],
  [{ REDIS_URL: 'redis://localhost', REDIS_CLUSTER_URLS: 'redis://localhost' }, 'not both'],
])('%j is rejected with an error that names the setting', (environment, message) => {
  expect(() => readSettings(environment)).toThrow(message);
});

test('any text is either accepted or rejected with an error that names the setting', async () => {
  const name = fc.constantFrom('PORT', 'PUBLIC_URL', 'TRUST_PROXY', 'REDIS_URL', 'MASTER_KEY');
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.webUrl(),
    fc.ipV6(),
    fc.nat().map(String),
  );
  const property = fc.property(name, text, (setting, value) => {
    try {
      return typeof readSettings({ [setting]: value }).port === 'number';
    } catch (error) {
      return error instanceof StartupError && error.message.startsWith(setting);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  'ADMIN_KEY="key#1"',
  "\ufeffexport ADMIN_KEY = 'key#1' # rotated\r\n",
  '# ADMIN_KEY=old#1\nMASTER_KEY=\nOTHER=a#b\nADMIN_KEY="key#1"\n',
])('the .env file %j keeps the whole key', (text) => {
  expect(parseEnvFile(text).ADMIN_KEY).toBe('key#1');
});

test.each([
  ['PORT=1\r\nMASTER_KEY=key#1\r\n', 'MASTER_KEY in .env contains #'],
  ['\ufeffexport ADMIN_KEY = key#1', 'ADMIN_KEY in .env contains #'],
  [Buffer.from('PORT=1', 'utf16le').toString(), '.env must be saved as UTF-8.'],
])('the .env file %j is rejected, and not misread', (text, message) => {
  expect(() => parseEnvFile(text)).toThrow(message);
});
