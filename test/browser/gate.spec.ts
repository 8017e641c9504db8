import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { LANGUAGE_NAMES } from '../../libs/console/shared/i18n/languages.js';
import {
  describeInBrowser,
  findAccessibilityViolations,
  PHONE,
  useBrowser,
} from '../support/browser.js';
import { createGate } from '../support/gate.js';
import {
  CADDY_PATH,
  NGINX_PATH,
  startCaddy,
  startExpress,
  startNginx,
} from '../support/site-proxies.js';
import { useTestApp } from '../support/test-app.js';

const DEEP_LINK = '/shoes/red%20boots?size=9&next=%2Fcart#reviews';
const MARKUP = '</script><img src=x onerror=alert(1)> $& <!--';
const FAST_POLLING = { retry_after_s: 1, idle_s: 600 };

const waitForHeading = (page: Page, name: string) => page.getByRole('heading', { name }).waitFor();

describeInBrowser('the gate', () => {
  const testApp = useTestApp();
  const browser = useBrowser();
  const site = createServer((_request, response) =>
    response.setHeader('content-type', 'text/html').end('<h1>The shop</h1>'),
  );
  let proxy: Awaited<ReturnType<typeof startNginx>> | undefined;

  beforeAll(async () => void (await once(site.listen(0, '127.0.0.1'), 'listening')));
  afterEach(() => proxy?.stop());
  afterAll(() => void site.close());

  for (const [name, startProxy, isInstalled] of [
    ['nginx', startNginx, NGINX_PATH],
    ['Caddy', startCaddy, CADDY_PATH],
    ['Express', startExpress, true],
  ] as const) {
    (isInstalled ? test : test.skip)(
      `behind ${name}, a visitor waits, reloads, opens a second tab, reaches the deep link and goes idle`,
      async () => {
        const gate = await createGate(testApp.admin, { settings: FAST_POLLING });
        const occupant = await gate.mint();
        proxy = await startProxy({
          anteroomHost: new URL(testApp.server.url).host,
          siteHost: `127.0.0.1:${(site.address() as AddressInfo).port}`,
          workspaceId: gate.workspace.id,
        });
        const page = await browser.open(proxy.url + DEEP_LINK);
        await waitForHeading(page, 'You’re in line');
        await page.reload();
        await waitForHeading(page, 'You’re in line');
        const secondTab = await page.context().newPage();
        await secondTab.goto(`${proxy.url}/cart`);
        await waitForHeading(secondTab, 'You’re in line');
        expect((await gate.getStats()).waiting).toBe(1);

        await gate.endSession(occupant);
        for (const tab of [page, secondTab]) await waitForHeading(tab, 'The shop');
        expect([page.url(), secondTab.url()]).toEqual([proxy.url + DEEP_LINK, `${proxy.url}/cart`]);
        expect(await gate.getStats()).toMatchObject({ seated: 1, waiting: 0 });

        await secondTab.close();
        await page.goto('about:blank');
        await testApp.advanceClock(301_000);
        expect((await gate.mint()).status).toBe('ready');
        await page.goto(proxy.url + DEEP_LINK);
        await waitForHeading(page, 'You’re in line');
      },
      60_000,
    );
  }

  test('a preview takes no ticket, keeps markup as text, and is accessible in every state', async () => {
    const gate = await createGate(testApp.admin, {
      gate: { title: MARKUP, message: MARKUP, accent_color: '#ff0' },
    });
    const page = await browser.open('about:blank', PHONE);
    for (const [preview, heading, colorScheme] of [
      ['waiting', 'You’re in line', 'light'],
      ['countdown', 'You’re early', 'dark'],
      ['paused', 'The line is paused', 'dark'],
      ['outage', 'Reconnecting', 'light'],
    ] as const) {
      await page.emulateMedia({ colorScheme });
      await page.goto(`${testApp.server.url}${gate.gatePath}?preview=${preview}`);
      await waitForHeading(page, heading);
      expect(await page.locator('header > *').allTextContents()).toEqual([MARKUP, MARKUP]);
      expect(await findAccessibilityViolations(page)).toEqual([]);
    }
    expect(await gate.getStats()).toMatchObject({ seated: 0, waiting: 0 });
  });

  test('the page follows the browser and the switch, in under 20 KiB from /gate/', async () => {
    const gate = await createGate(testApp.admin, { seats: 0 });
    const page = await browser.open('about:blank', { locale: 'ar-EG' });
    const paths = new Set<string>();
    page.on('request', (request) => {
      if (request.method() === 'GET') paths.add(new URL(request.url()).pathname);
    });
    await page.goto(`${testApp.server.url}${gate.gatePath}/`);
    await waitForHeading(page, 'أنت في الطابور');
    expect(await page.locator('html').getAttribute('dir')).toBe('rtl');
    let byteCount = 0;
    for (const path of paths) {
      expect(path).toMatch(/^\/gate\//);
      byteCount += gzipSync((await testApp.anonymous.get(path)).text).length;
    }
    expect(byteCount).toBeLessThan(20 * 1024);

    const headings = new Set();
    for (const language of Object.keys(LANGUAGE_NAMES)) {
      await page.getByRole('combobox').selectOption(language);
      headings.add(await page.locator(`html[lang=${language}] h2`).textContent());
    }
    expect(headings.size).toBe(7);
  });

  test('the page shows a pause and an outage, and recovers from both', async () => {
    const gate = await createGate(testApp.admin, {
      seats: 0,
      settings: { ...FAST_POLLING, paused: true },
    });
    const page = await browser.open(`${testApp.server.url}${gate.gatePath}/`);
    await waitForHeading(page, 'The line is paused');
    await page.route('**/ticket', (route) =>
      route.fulfill({ status: 503, headers: { 'retry-after': '1' } }),
    );
    await waitForHeading(page, 'Reconnecting');
    await gate.patch({ paused: false });
    await page.unrouteAll();
    await waitForHeading(page, 'You’re in line');
  });

  test("the countdown follows the server's clock, and the opening admits the visitor", async () => {
    const opensAt = new Date(testApp.nowMs + 90_000).toISOString();
    const gate = await createGate(testApp.admin, {
      settings: { ...FAST_POLLING, opens_at: opensAt },
    });
    const page = await browser.open('about:blank');
    await page.clock.setFixedTime(testApp.nowMs + 3_600_000);
    await page.goto(`${testApp.server.url}${gate.gatePath}/?return_to=/healthz`);
    expect(await page.getByRole('timer').textContent()).toBe('1:30');
    await testApp.advanceClock(90_000);
    await page.waitForURL(`${testApp.server.url}/healthz`);
  });

  test('on a phone with large text, a countdown of days stays on one line', async () => {
    const opensAt = new Date(testApp.nowMs + 200 * 3_600_000).toISOString();
    const gate = await createGate(testApp.admin, { settings: { opens_at: opensAt } });
    const page = await browser.open(`${testApp.server.url}${gate.gatePath}/`, PHONE);
    await page.getByRole('timer').waitFor();
    const lineCount = await page.evaluate(`{
      document.documentElement.style.fontSize = '200%';
      const range = new Range();
      range.selectNodeContents(document.querySelector('[role=timer]'));
      range.getClientRects().length;
    }`);
    expect(lineCount).toBe(1);
  });

  test('the page sets its next poll to retry_after', async () => {
    const gate = await createGate(testApp.admin, {
      seats: 0,
      settings: { retry_after_s: 47, idle_s: 600 },
    });
    const page = await browser.open('about:blank');
    await page.addInitScript(`{
      const original = setTimeout;
      window.delaysMs = [];
      window.setTimeout = (callback, delayMs) => (delaysMs.push(delayMs), original(callback, delayMs));
    }`);
    await page.goto(`${testApp.server.url}${gate.gatePath}/`);
    await waitForHeading(page, 'You’re in line');
    expect(await page.evaluate('delaysMs')).toContain(47_000);
  });
});
