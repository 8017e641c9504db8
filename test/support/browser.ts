import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect } from '@jest/globals';
import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';

/** The headless shell comes first: it has no browser UI to build for each context. */
const BROWSER_EXECUTABLES = [
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
];

/** If `CHROMIUM` is set, a missing executable fails the tests instead of skipping them. */
const executablePath =
  process.env.CHROMIUM ??
  BROWSER_EXECUTABLES.flatMap((program) =>
    (process.env.PATH ?? '').split(delimiter).map((directory) => join(directory, program)),
  ).find((path) => existsSync(path));

/** A `describe` that is skipped where there is no browser. */
export const describeInBrowser = executablePath === undefined ? describe.skip : describe;

export const PHONE = { viewport: { width: 375, height: 667 }, isMobile: true, hasTouch: true };

export function launchBrowser() {
  return chromium.launch({
    executablePath,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ],
  });
}

/**
 * One browser for a `describeInBrowser`. A test's pages close when it ends, and it fails if one of
 * them threw an error or violated its Content-Security-Policy.
 */
export function useBrowser() {
  let browser: Browser;
  const pageErrors: string[] = [];

  beforeAll(async () => void (browser = await launchBrowser()));
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(pageErrors.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  return {
    /** Opens a page in a new browser context, which shares no storage with any other. */
    async open(url: string, options?: BrowserContextOptions) {
      const context = await browser.newContext(options);
      context.setDefaultTimeout(15_000);
      context.on('weberror', (thrown) => pageErrors.push(String(thrown.error())));
      context.on('console', (message) => {
        if (/Content.Security.Policy/.test(message.text())) pageErrors.push(message.text());
      });
      const page = await context.newPage();
      await page.goto(url);
      return page;
    },
  };
}

/** The page's current axe violations, as `rule: element` strings. */
export async function findAccessibilityViolations(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run({ resultTypes: ['violations'], preload: false })`,
  );
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
