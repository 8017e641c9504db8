import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { describeInBrowser, findAccessibilityViolations, useBrowser } from '../support/browser.js';
import { useQueueClients } from '../support/queue-clients.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';

describeInBrowser('examples/widget.html', () => {
  const testApp = useTestApp();
  const createFixture = useQueueClients(testApp);
  const browser = useBrowser();

  test('leaves the queue, joins again, is seated, and releases the seat', async () => {
    const { fleet, holder, gateway: site } = await createFixture();
    const { credential } = await fleet.issueKey('publishable');
    const html = readFileSync('examples/widget.html', 'utf8')
      .replace(/data-url="[^"]+"/, `data-url="${testApp.server.url}"`)
      .replace('pk_…', credential!);
    for (const [pattern, type, content] of [
      [/client\.js/, 'text/javascript', readFileSync('dist/client/index.js')],
      [/./, 'text/html', html],
    ] as const) {
      site.injectFault(
        pattern,
        ({ response }) => response.setHeader('content-type', type).end(content),
        Infinity,
      );
    }
    const page = await browser.open(site.url);
    async function clickAndWaitForText(name: string, text: string) {
      await page.getByRole('button', { name }).click();
      await page.getByText(text).waitFor();
    }

    await clickAndWaitForText('Start', 'You are number 1 in line.');
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await clickAndWaitForText('Leave', 'You left the line.');
    await waitUntil(async () => (await fleet.getStats()).waiting === 0);

    await clickAndWaitForText('Start', 'You are number 1 in line.');
    await fleet.endSession(holder);
    await page.getByText('It is your turn, on pod-a.').waitFor();
    await clickAndWaitForText('Leave', 'Your session has ended.');
    await waitUntil(async () => (await fleet.getStats()).seated === 0);
  });
});
