import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import pLimit from 'p-limit';
import { expectSuccess } from '../../test/support/api.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { type Results, runInterleaved, formatRate, formatRatio } from '../harness/measurements.js';
import { runLoad, type Workload } from '../harness/load.js';
import { type QueueFixture, populateQueue, createStatusWorkload } from './queue-fixture.js';

const WAITING_COUNT = 20_000;
const LOAD_OPTIONS = { seconds: 1.5 };

type IssueToken = (subject: string) => Promise<string>;

async function createTrustedIssuer(
  { server }: BenchmarkEnvironment,
  { fleet }: QueueFixture,
): Promise<IssueToken> {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const [issuer, audience] = ['https://issuer.test', 'anteroom'];
  const jwks = { keys: [await exportJWK(publicKey)] };
  const { account_id } = fleet.workspace as { account_id: string };
  await expectSuccess(
    server.admin.post('/api/v1/admin/issuers', { account_id, issuer, audience, jwks }),
  );
  return (sub) =>
    new SignJWT({ iss: issuer, aud: audience, sub })
      .setProtectedHeader({ alg: 'ES256' })
      .setExpirationTime('1h')
      .sign(privateKey);
}

/**
 * A status poll workload with a distinct token per ticket, each already verified once by the
 * server.
 */
async function createTokenWorkload(
  environment: BenchmarkEnvironment,
  fixture: QueueFixture,
  issueToken: IssueToken,
  query = '',
): Promise<Workload> {
  const tickets = await pLimit(32).map(fixture.tickets, async ({ ticket }) => ({
    key: await issueToken(ticket),
    ticket: ticket + query,
  }));
  const workload = createStatusWorkload(environment, tickets);
  await runLoad(workload, { count: WAITING_COUNT });
  return workload;
}

export async function measureCredentials(environment: BenchmarkEnvironment): Promise<Results> {
  const fixture = await populateQueue(environment, { waiting: WAITING_COUNT });
  const { id } = fixture.fleet.workspace as { id: string };
  const key = createStatusWorkload(environment, fixture.tickets);
  const browser = await createTokenWorkload(
    environment,
    fixture,
    async (subject) => (await fixture.fleet.createBrowserSession({ subject })).credential as string,
  );
  const idToken = await createTokenWorkload(
    environment,
    fixture,
    await createTrustedIssuer(environment, fixture),
    `?workspace_id=${id}`,
  );

  const rates = await runInterleaved(5, {
    key: () => runLoad(key, LOAD_OPTIONS),
    browser: () => runLoad(browser, LOAD_OPTIONS),
    idToken: () => runLoad(idToken, LOAD_OPTIONS),
  });
  return {
    'Status poll with a key': formatRate(rates.key),
    'With 20,000 browser sessions': formatRatio(rates.browser, rates.key, 'that'),
    'With 20,000 id_tokens': formatRatio(rates.idToken, rates.key, 'that'),
  };
}
