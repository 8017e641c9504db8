import { afterEach, describe, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { StoreUnavailableError } from '../../src/common/errors/store-unavailable-error.js';
import { ClockService } from '../../src/infrastructure/redis/clock.service.js';
import { RedisService } from '../../src/infrastructure/redis/redis.service.js';
import { expectSuccess, getErrorSummary } from '../support/api.js';
import { runConcurrently } from '../support/fleet.js';
import { createGate } from '../support/gate.js';
import { useTestApp } from '../support/test-app.js';

const testApp = useTestApp();
const { admin, anonymous } = testApp;

afterEach(() => void jest.restoreAllMocks());

async function createAdmittedVisitor(options?: Parameters<typeof createGate>[1]) {
  const gate = await createGate(admin, options);
  const visitor = await gate.createVisitor();
  expect((await visitor.poll()).body.state).toBe('admitted');
  const patchGate = (value: unknown) =>
    admin.patch(`/api/v1/admin/workspaces/${gate.workspace.id}`, { gate: value });
  const sessionId = visitor.getSessionCookie().split('.')[0];
  return { gate, visitor, patchGate, session: { session_id: sessionId } };
}

function mockRunScript(implementation: () => Promise<never>) {
  for (const { app } of testApp.nodes) {
    jest.spyOn(app.get(RedisService), 'runScript').mockImplementation(implementation);
  }
}

const readPageData = (html: string) =>
  JSON.parse(/id="page-data">(.*?)<\/script>/s.exec(html)![1]!);

describe('the workspace field', () => {
  test('has a default session_idle_s, is replaced whole, and null turns the gate off', async () => {
    const { gate, visitor, patchGate } = await createAdmittedVisitor({ gate: { message: 'Hi' } });
    expect(gate.workspace.gate).toEqual({
      title: 'Spring sale',
      message: 'Hi',
      session_idle_s: 300,
    });
    const replaced = await expectSuccess(patchGate({ title: 'New', logo_url: null }));
    expect(replaced.gate).toEqual({ title: 'New', session_idle_s: 300 });
    expect((await expectSuccess(patchGate(null))).gate).toBeNull();
    expect([await visitor.verify(), (await visitor.reload()).status]).toEqual([404, 404]);
  });

  test('names the invalid field in a 400', async () => {
    const { patchGate } = await createAdmittedVisitor();
    const invalidFields = [
      { title: undefined },
      { title: ' ' },
      { message: 'x'.repeat(1001) },
      { logo_url: 'javascript:alert(1)' },
      { logo_url: 'http://user:password@127.0.0.1/logo.png' },
      { accent_color: 'red; background: none' },
      { session_idle_s: 0 },
      { colour: '#fff' },
    ];
    for (const fields of invalidFields) {
      const { body } = await patchGate({ title: 'Sale', ...fields });
      expect(body.error.details.field).toBe(`gate.${Object.keys(fields)[0]}`);
    }
    for (const value of [true, 'on', []]) {
      expect((await patchGate(value)).body.error.details.field).toBe('gate');
    }
  });
});

describe('joining', () => {
  test('loading the page takes no ticket, and neither does a poll without its cookie', async () => {
    const gate = await createGate(admin, { seats: 0 });
    await gate.createVisitor();
    const reply = anonymous.post(`${gate.gatePath}/ticket`);
    expect(await getErrorSummary(reply)).toBe('400 validation_error');
    expect((await gate.getStats()).waiting).toBe(0);
  });

  test('concurrent polls and reloads of one browser share one ticket and one session', async () => {
    const { gate, session } = await createAdmittedVisitor();
    const visitor = await gate.createVisitor();
    await runConcurrently(4, visitor.poll);
    await visitor.reload();
    expect((await visitor.poll()).body).toMatchObject({ state: 'waiting', position: 1 });
    expect(await visitor.verify()).toBe(401);

    await gate.endSession(session);
    const replies = await runConcurrently(4, visitor.poll);
    expect(replies.map(({ body }) => body.state)).toEqual(Array(4).fill('admitted'));
    expect(await gate.getStats()).toMatchObject({ seated: 1, waiting: 0 });
    expect(await visitor.verify()).toBe(204);
  });

  test('a paused fleet is reported as paused', async () => {
    const visitor = await (await createGate(admin, { settings: { paused: true } })).createVisitor();
    expect((await visitor.poll()).body).toMatchObject({ state: 'paused', eta_seconds: null });
  });

  test('an address may join 60 times a minute, and its tickets keep polling', async () => {
    const gate = await createGate(admin, { seats: 0 });
    const createVisitor = (ip: string) => gate.createVisitor({ 'x-forwarded-for': ip });
    const [excess, ...visitors] = await runConcurrently(61, () => createVisitor('127.0.0.2'));
    await Promise.all(visitors.map((visitor) => expectSuccess(visitor.poll())));
    expect(await getErrorSummary(excess!.poll())).toBe('429 rate_limit');
    expect((await visitors[0]!.poll()).status).toBe(200);
    expect((await (await createVisitor('127.0.0.3')).poll()).status).toBe(200);
  });

  test.each(['http', 'https'])(
    'cookies are HttpOnly and Lax, and Secure only on HTTPS: %s',
    async (scheme) => {
      const visitor = await (
        await createGate(admin)
      ).createVisitor({ 'x-forwarded-proto': scheme });
      for (const { headers } of [visitor.pageReply, await visitor.poll()]) {
        const attributes = String(headers['set-cookie']).split('; ');
        expect(attributes).toEqual(expect.arrayContaining(['HttpOnly', 'SameSite=Lax']));
        expect(attributes.includes('Secure')).toBe(scheme === 'https');
      }
    },
  );
});

describe('verify', () => {
  test('refuses with 401 or 302, and the relative URL of the waiting page', async () => {
    const { gatePath } = await createGate(admin);
    const headers = { 'x-forwarded-uri': '/shoes/a%20b?size=9&q=c:\\d' };
    const location = `${gatePath}/?return_to=${encodeURIComponent(headers['x-forwarded-uri'])}`;
    for (const [query, status] of [
      ['', 401],
      ['?redirect=true', 302],
    ]) {
      const reply = await anonymous.get(`${gatePath}/verify${query}`, headers);
      expect(reply).toMatchObject({ status, headers: { location, 'cache-control': 'no-store' } });
    }
    const { text } = await anonymous.get(location);
    expect(readPageData(text).return_to).toBe(headers['x-forwarded-uri']);
  });

  test("is a heartbeat, with the gate's session_idle_s instead of the fleet's", async () => {
    const { gate, visitor } = await createAdmittedVisitor({ settings: { session_idle_s: 5 } });
    await gate.putPod('site', { sessions: [] });
    for (let index = 0; index < 2; index++) {
      await testApp.advanceClock(299_000);
      expect(await visitor.verify()).toBe(204);
    }
    await testApp.advanceClock(301_000);
    expect((await gate.getStats()).seated).toBe(0);
    expect(await visitor.verify()).toBe(401);
    expect((await visitor.poll()).body.state).toBe('admitted');
    expect(await visitor.verify()).toBe(204);
  });

  test('a visitor who never reaches the site frees the seat', async () => {
    const { gate } = await createAdmittedVisitor();
    await testApp.advanceClock(301_000);
    expect((await gate.getStats()).seated).toBe(0);
  });

  test('applies a changed session_idle_s', async () => {
    const { gate, visitor, patchGate } = await createAdmittedVisitor();
    await expectSuccess(patchGate({ title: 'Sale', session_idle_s: 10 }));
    await visitor.verify();
    await testApp.advanceClock(11_000);
    expect((await gate.getStats()).seated).toBe(0);
  });

  test('refuses an ended session at once, also in a batch with live ones', async () => {
    const { gate, visitor, session } = await createAdmittedVisitor({ seats: 2 });
    const other = await gate.createVisitor();
    await other.poll();
    expect(await visitor.verify()).toBe(204);
    await gate.endSession(session);
    const pairs = await runConcurrently(20, () => Promise.all([visitor.verify(), other.verify()]));
    expect(pairs).toEqual(Array(20).fill([401, 204]));
  });

  test.each<[string, () => Promise<never>]>([
    ['fails', () => Promise.reject(new StoreUnavailableError('Redis', new Error('Injected')))],
    ['hangs', () => new Promise(() => undefined)],
  ])(
    'while Redis %s, only a signed, unexpired cookie of the workspace passes',
    async (_, runScript) => {
      const { gate, visitor } = await createAdmittedVisitor({ settings: { max_session_s: 100 } });
      const foreign = await createAdmittedVisitor();
      const [id, expiresS, mac] = visitor.getSessionCookie().split('.');
      const verifyCookie = async (value: string) => {
        const cookie = `anteroom_session_${gate.workspace.id}=${value}`;
        return (await anonymous.get(`${gate.gatePath}/verify`, { cookie })).status;
      };
      const invalidValues = [
        foreign.visitor.getSessionCookie(),
        `${foreign.session.session_id}.${expiresS}.${mac}`,
        `${id}.${Number(expiresS) + 1}.${mac}`,
        `${id}.${expiresS}.${'A'.repeat(43)}`,
        `${id}.${expiresS}.`,
        '%',
      ];
      for (const value of invalidValues) expect(await verifyCookie(value)).toBe(401);

      mockRunScript(runScript);
      for (const value of invalidValues) expect(await verifyCookie(value)).toBe(401);
      expect(await visitor.verify()).toBe(204);
      for (const { app } of testApp.nodes) {
        jest.spyOn(app.get(ClockService), 'nowMs').mockReturnValue(Number(expiresS) * 1000);
      }
      expect(await visitor.verify()).toBe(401);
    },
  );

  test('while Redis fails, nobody joins, and a session known to have ended stays refused', async () => {
    const { gate, visitor, session } = await createAdmittedVisitor();
    await gate.endSession(session);
    await runConcurrently(testApp.nodes.length, visitor.verify);
    mockRunScript(() => Promise.reject(new StoreUnavailableError('Redis', new Error('Injected'))));
    const newVisitor = await gate.createVisitor();
    expect(await getErrorSummary(newVisitor.poll())).toBe('503 unavailable');
    expect([await visitor.verify(), await newVisitor.verify()]).toEqual([401, 401]);
  });
});

test('return_to cannot leave the origin', async () => {
  const { gatePath } = await createGate(admin);
  const resolveReturnTo = async (value: string) => {
    const { text } = await anonymous.get(`${gatePath}/?return_to=${encodeURIComponent(value)}`);
    return readPageData(text).return_to as string;
  };
  const unsafeValues = [
    ...['', 'http://localhost/', 'javascript:alert(1)', 'localhost', ' //localhost', '//localhost'],
    ...['/\\localhost', '\\/localhost', '/\t/localhost', '/\n/localhost', '/a\r\nX: y'],
    ...['/.//localhost', '/a/..//localhost', '/%2e/\\localhost', '/%2Flocalhost', '/%5clocalhost'],
    ...['/%252Flocalhost', '/%09/localhost', `${gatePath}/`],
  ];
  for (const value of unsafeValues)
    expect([value, await resolveReturnTo(value)]).toEqual([value, '/']);

  const parts = fc.constantFrom('/', '\\', '.', '..', '%2e', '%2f', '\t', ' ', '@', ':', '?', 'a');
  const property = fc.property(fc.array(parts, { maxLength: 6 }), async (path) => {
    const returnTo = await resolveReturnTo(`/${path.join('')}`);
    expect(new URL(returnTo, 'http://127.0.0.1').origin).toBe('http://127.0.0.1');
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
