import type { BrowserContextOptions, Page } from 'playwright-core';
import type { Api } from './api.js';
import type { useBrowser } from './browser.js';

/** An HTML injection probe: if rendered unescaped, it adds an image and loses its text. */
export const MARKUP = '<img src=x onerror=alert(1)><b>Ann</b>';

/** Opens the console at a route such as `fleets/fleet_123`, signed in with the key of `api`. */
export async function openConsole(
  browser: ReturnType<typeof useBrowser>,
  api: Api,
  route = '',
  options?: BrowserContextOptions,
) {
  const page = await browser.open(`${api.baseUrl()}/console#/${route}`, options);
  await page.getByLabel('Key', { exact: true }).fill(api.credential!);
  await page.keyboard.press('Enter');
  await page.getByRole('navigation', { name: 'Console' }).waitFor();
  return page;
}

/** Clicks a button of the open dialog, or of the page if there is none. */
export async function clickButton(page: Page, name: string) {
  const dialog = page.getByRole('dialog');
  const container = (await dialog.isVisible()) ? dialog : page;
  await container.getByRole('button', { name, exact: true }).click();
}

/** Opens a dialog with one button, fills in its fields by label, and submits it with another. */
export async function submitDialog(
  page: Page,
  openButtonName: string,
  submitButtonName: string,
  fields = {},
) {
  await clickButton(page, openButtonName);
  const form = page.locator('dialog form');
  for (const [label, value] of Object.entries<string>(fields)) {
    await form.getByLabel(label, { exact: true }).fill(value);
  }
  await form.getByRole('button', { name: submitButtonName, exact: true }).click();
  await form.waitFor({ state: 'detached' });
}

/** Waits until the page shows the text. */
export function waitForText(page: Pick<Page, 'getByText'>, text: string | RegExp) {
  return page.getByText(text).first().waitFor();
}

/** Makes every view fetch at once, as it does when its tab is shown, and not at its next poll. */
export function refetchViews(page: Page) {
  return page.evaluate(`document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))`);
}
