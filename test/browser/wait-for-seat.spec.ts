import { readFileSync } from 'node:fs';
import { beforeEach, expect, test } from '@jest/globals';
import { signBody } from '../../src/modules/webhooks/delivery/signatures.js';
import { useTestApp } from '../support/test-app.js';
import { describeInBrowser, useBrowser } from '../support/browser.js';
import { useQueueClients } from '../support/queue-clients.js';
import { waitUntil } from '../support/wait-until.js';

const PAGE = `<!doctype html><output></output><script type="module">
  import * as client from './client.js';
  const show = (text) => (document.querySelector('output').textContent = text);
  Object.assign(window, client, { controller: new AbortController() });
  waitForSeat({
    ...Object.fromEntries(new URLSearchParams(location.search)),
    signal: controller.signal,
    onProgress: ({ state, position }) => show(state + ' ' + position),
  }).then(
    (session) => {
      window.session = session;
      show('seated on ' + session.pod_host);
    },
    (error) => show(error.code),
  );
</script>`;

const DEFERRED_REQUEST = /^DELETE .*defer=true/;

describeInBrowser('a page on another origin', () => {
  // The clock is pinned, so no timeout applies until a test advances it.
  const completedRequests: string[] = [];
  const anteroom = useTestApp({
    prepare(app) {
      app.getHttpServer().on('request', ({ method, url }, response) => {
        response.on('close', () => completedRequests.push(`${method} ${url}`));
      });
    },
  });
  beforeEach(() => void completedRequests.splice(0));
  const countRequests = (pattern: RegExp) =>
    completedRequests.filter((line) => pattern.test(line)).length;
  const createFixture = useQueueClients(anteroom);
  const browser = useBrowser();

  /** The gateway serves only the site's files; the page calls Anteroom directly. */
  async function openSitePage(allowedOrigin?: string) {
    const { fleet, holder, gateway: site } = await createFixture();
    const files = [
      [/client\.js/, 'text/javascript', readFileSync('dist/client/index.js')],
      [/./, 'text/html', PAGE],
    ] as const;
    for (const [pattern, type, content] of files) {
      site.injectFault(
        pattern,
        (request) => request.response.setHeader('content-type', type).end(content),
        Infinity,
      );
    }
    const key = await fleet.issueKey('publishable', {
      allowed_origins: [allowedOrigin ?? site.url],
    });
    const page = await browser.open(
      `${site.url}/?url=${anteroom.server.url}&key=${key.credential}`,
    );
    return { fleet, holder, page, waitForText: (text: string) => page.getByText(text).waitFor() };
  }

  async function advanceAfterDeferredRequest() {
    await waitUntil(() => countRequests(DEFERRED_REQUEST) > 0);
    await anteroom.advanceClock(4500);
  }

  test('waits, is seated, and releases the seat when it closes', async () => {
    const { fleet, holder, page, waitForText } = await openSitePage();
    await waitForText('waiting 1');
    await fleet.endSession(holder);
    await waitForText('seated on pod-a');
    expect(await fleet.getStats()).toMatchObject({ seated: 1, waiting: 0 });
    await page.close({ runBeforeUnload: true });
    await advanceAfterDeferredRequest();
    expect(await fleet.getStats()).toMatchObject({ seated: 0 });
  });

  test.each(['closing the tab', 'navigating away'])(
    '%s cancels its ticket within 5 s',
    async (action) => {
      const { fleet, page, waitForText } = await openSitePage();
      await waitForText('waiting 1');
      const nextTicket = await fleet.join();
      expect(await fleet.getStatus(nextTicket)).toMatchObject({ position: 2 });
      await (action === 'closing the tab' ? page.close() : page.goto('about:blank'));
      await advanceAfterDeferredRequest();
      expect(await fleet.getStatus(nextTicket)).toMatchObject({ position: 1 });
      expect(await fleet.getStats()).toMatchObject({ waiting: 1 });
    },
  );

  test('a reload keeps the ticket, and then the session', async () => {
    const { fleet, holder, page, waitForText } = await openSitePage();
    await waitForText('waiting 1');
    const nextTicket = await fleet.join();
    await page.reload();
    await waitForText('waiting 1');
    await advanceAfterDeferredRequest();
    expect(await fleet.getStatus(nextTicket)).toMatchObject({ position: 2 });

    await fleet.endSession(holder);
    await waitForText('seated on pod-a');
    const sessionId = await page.evaluate('session.session_id');
    await page.reload();
    await waitForText('seated on pod-a');
    expect(await page.evaluate('session.session_id')).toBe(sessionId);
    await waitUntil(() => countRequests(DEFERRED_REQUEST) === 2);
    completedRequests.splice(0);
    await waitUntil(() => countRequests(/^POST .*heartbeat/) > 0);
    await anteroom.advanceClock(4500);
    expect(await fleet.isLive({ session_id: sessionId })).toBe(true);
  });

  test('a page that returns after its session has ended waits again', async () => {
    const { fleet, holder, page, waitForText } = await openSitePage();
    await fleet.endSession(holder);
    await waitForText('seated on pod-a');
    const url = page.url();
    await page.goto('about:blank');
    await advanceAfterDeferredRequest();
    expect(await fleet.mint()).toMatchObject({ status: 'ready' });
    await page.goto(url);
    await waitForText('waiting 1');
  });

  test("six waiting tabs leave connections for a seventh's heartbeats", async () => {
    const { fleet, holder, page, waitForText } = await openSitePage();
    await waitForText('waiting 1');
    await page.goto(`${page.url()}&heartbeatS=0.1`);
    await waitForText('waiting 1');
    await fleet.endSession(holder);
    await waitForText('seated on pod-a');
    for (let position = 1; position <= 6; position++) {
      const tab = await page.context().newPage();
      await tab.goto(page.url());
      await tab.getByText(`waiting ${position}`).waitFor();
    }
    completedRequests.splice(0);
    await waitUntil(() => countRequests(/^POST .*heartbeat/) >= 10);
    expect(await fleet.getStats()).toMatchObject({ seated: 1, waiting: 6 });
  });

  test('with one_per_subject, closing one of two tabs keeps the ticket for the other', async () => {
    const { fleet, holder, page } = await openSitePage();
    await page.getByText('waiting 1').waitFor();
    await anteroom.admin.patch(`/api/v1/admin/workspaces/${fleet.workspace.id}`, {
      one_per_subject: true,
    });
    const tabs = [];
    for (let index = 0; index < 2; index++) {
      const url = new URL(page.url());
      url.searchParams.set(
        'key',
        (await fleet.createBrowserSession({ subject: 'user-1' })).credential!,
      );
      const tab = await browser.open(url.href);
      await tab.getByText('waiting 2').waitFor();
      tabs.push(tab);
    }
    const nextTicket = await fleet.join();
    await tabs[0]!.close();
    await waitUntil(() => countRequests(DEFERRED_REQUEST) > 0);
    await anteroom.advanceClock(1000);
    // The new position shows that the other tab's stream has read the ticket since the clock moved.
    await page.evaluate('controller.abort()');
    await tabs[1]!.getByText('waiting 1').waitFor();
    await anteroom.advanceClock(4500);
    expect(await fleet.getStatus(nextTicket)).toMatchObject({ position: 2 });
    await fleet.endSession(holder);
    await tabs[1]!.getByText('seated on pod-a').waitFor();
  });

  test('can read the error code of a rejected request, and verify a webhook', async () => {
    const { page, waitForText } = await openSitePage('http://localhost:5173');
    await waitForText('origin_not_allowed');
    const headers = JSON.stringify({ 'x-signature-256': signBody('secret', '{"event":"ping"}') });
    const event = await page.evaluate(`verifyWebhook('{"event":"ping"}', ${headers}, 'secret')`);
    expect(event).toEqual({ event: 'ping' });
  });
});
