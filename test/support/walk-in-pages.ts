import type { BrowserContextOptions, Page } from 'playwright-core';
import type { Api } from './api.js';
import type { useBrowser } from './browser.js';
import { openConsole, refetchViews, waitForText } from './console.js';
import type { WalkInQueue } from './walk-in.js';

/** Opens a queue's desk, names its counter, and leaves the focus on Call next. */
export async function openDesk(
  browser: ReturnType<typeof useBrowser>,
  api: Api,
  queue: WalkInQueue,
  counter = 'Desk 1',
  options?: BrowserContextOptions,
) {
  const page = await openConsole(browser, api, `queues/${queue.id}`, options);
  await page.getByRole('textbox', { name: 'Your counter' }).fill(counter);
  await page.keyboard.press('Enter');
  return page;
}

/** Waits until the desk serves `label`, or nobody for `–`, and its action has settled. */
export async function waitForServing(desk: Page, label: string) {
  await desk
    .getByRole('region', { name: 'Your counter' })
    .getByText(label, { exact: true })
    .waitFor();
  await desk.locator('[aria-busy=true]').waitFor({ state: 'detached' });
}

/** Makes the page fetch at once, and waits until it shows the text. */
export async function refetchUntilText(page: Page, text: string | RegExp) {
  await refetchViews(page);
  await waitForText(page, text);
}

/** The page's next request that changes something reaches the server, but its reply is lost. */
export async function loseNextReply(page: Page) {
  let isLost = false;
  await page.route(/\/v1\//, (route) => {
    if (isLost || route.request().method() === 'GET') return route.fallback();
    isLost = true;
    return route.fetch().then(() => route.abort());
  });
}

/** Records the board's tones and speech in `window.sounds`, and then reloads it. */
export async function recordSounds(board: Page) {
  await board.addInitScript(`
    window.sounds = [];
    speechSynthesis.speak = ({ lang, text }) => sounds.push(lang + ': ' + text);
    OscillatorNode.prototype.start = () => sounds.push('tone');
    OscillatorNode.prototype.stop = () => undefined;`);
  await board.reload();
  return () => board.evaluate<string[]>('sounds');
}
