import { expect } from '@jest/globals';
import type { APIResponse, Locator, Page, Response, Route } from 'playwright-core';
import type { useBrowser } from './browser.js';
import { waitForText } from './console.js';
import { activateByKeyboard, type ControlValue, setControl } from './keyboard.js';
import type { Operation } from './operations.js';

/** A page to load. */
export interface PageLocation {
  url: string;
  /** The page's `sessionStorage` items, such as `key` and `counter`. */
  storage?: Record<string, string>;
}

/** One action on fresh data. `checkActionUnderFaults` builds one for each scenario. */
export interface ActionFixture extends PageLocation {
  /** A customer's page, which has no dialogs and sends no `Idempotency-Key`. */
  isPublic?: boolean;
  /** The button that opens the dialog, if the action has one. */
  open?: string;
  /** Opens More settings before the fields are set. */
  isAdvanced?: boolean;
  /** Values by field label. */
  fields?: Record<string, ControlValue>;
  /** The button that leads to the step that has `submit`, if the dialog has two steps. */
  review?: string;
  submit: string;
  /** How an unknown outcome is resolved, if not by Try again: by `submit`, or by the next poll. */
  recovery?: 'resubmit' | 'refetch';
  /** Text that the page shows only once the action has taken effect. */
  successText: string | RegExp;
  /** How many times the action has taken effect. `getReplies` gives the server's reply bodies. */
  countEffects(getReplies: () => Promise<string[]>): Promise<number | boolean>;
  /** Another user's change, made just before the action's request reaches the server. */
  changeConcurrently(): Promise<unknown>;
  /** A change between the lost reply and the retry, which shows whether the retry acts again. */
  changeAfterLostReply?(): Promise<unknown>;
  /** What the page says when that change stops the action. Omit it if the action goes ahead. */
  conflictText?: string | RegExp;
}

type ApiRoute = Pick<Operation, 'method' | 'path'>;
type Interceptor = (route: Route) => Promise<unknown>;

const UNKNOWN_OUTCOME_TEXT = 'may or may not have';

const replyUnavailable: Interceptor = (route) =>
  route.fulfill({
    status: 503,
    json: { error: { code: 'unavailable', message: 'Redis is unavailable.' } },
  });

/** Drives one fixture's action in `page`, and intercepts the requests that match `route`. */
class ActionDriver {
  readonly idempotencyKeys: (string | undefined)[] = [];
  /** One for each of the next requests. A request with none goes to the server. */
  readonly interceptors: Interceptor[] = [];
  private readonly replies: (APIResponse | Response)[] = [];
  /** The element that has the form and its messages. */
  readonly form;

  constructor(
    readonly page: Page,
    readonly fixture: ActionFixture,
    private readonly route: ApiRoute,
  ) {
    this.form = page.getByRole(fixture.isPublic ? 'main' : 'dialog');
  }

  get submitButton() {
    return this.getButton(this.fixture.submit, this.fixture.open ? this.form : this.page);
  }

  getButton(name: string, container: Pick<Page, 'getByRole'> = this.form) {
    return container.getByRole('button', { name, exact: true }).first();
  }

  /** Opens the page and fills in the form, up to the button that sends the request. */
  async prepare(useKeyboard = false) {
    const { page, fixture, form } = this;
    await page.evaluate(
      `for (const [name, value] of ${JSON.stringify(Object.entries(fixture.storage ?? {}))})
         sessionStorage.setItem('anteroom:' + name, value);
       history.replaceState(null, '', ${JSON.stringify(fixture.url)})`,
    );
    await page.reload();

    const activate = (control: Locator) =>
      useKeyboard ? activateByKeyboard(control) : control.click();
    if (fixture.open) await activate(this.getButton(fixture.open, page));
    if (fixture.isAdvanced) await activate(form.getByText('More settings'));
    for (const [label, value] of Object.entries(fixture.fields ?? {})) {
      const name = value === true ? new RegExp(`^${RegExp.escape(label)}`) : label;
      await setControl(form.getByLabel(name, { exact: true }), value, useKeyboard);
    }
    if (fixture.review) await activate(this.getButton(fixture.review));
    await this.submitButton.waitFor();
    // Data that arrives later would move the button between its press and its release.
    await page.locator('.loading').first().waitFor({ state: 'detached' });
    await this.interceptRequests();
  }

  /** Starts after the page has loaded, because interception disables the browser's cache. */
  private async interceptRequests() {
    const pathPattern = new RegExp(`^${this.route.path.replace(/{\w+}/g, '[^/]+')}$`);
    this.page.on('response', (reply) => {
      if (reply.request().method() === this.route.method) this.replies.push(reply);
    });
    await this.page.route(
      ({ pathname }) => pathPattern.test(pathname),
      (route) => {
        if (route.request().method() !== this.route.method) return route.continue();
        this.idempotencyKeys.push(route.request().headers()['idempotency-key']);
        return this.interceptors.shift()?.(route) ?? route.continue();
      },
    );
  }

  readonly loseReply: Interceptor = async (route) => {
    this.replies.push(await route.fetch());
    await route.abort();
  };

  async expectEffectCount(count: number) {
    const getReplies = () =>
      Promise.all(this.replies.filter((reply) => reply.ok()).map((reply) => reply.text()));
    expect(Number(await this.fixture.countEffects(getReplies))).toBe(count);
  }

  async expectNothingDoneOrClaimed() {
    await this.expectEffectCount(0);
    expect(await this.page.getByText(this.fixture.successText).count()).toBe(0);
  }

  async waitForSuccess() {
    await waitForText(this.page, this.fixture.successText);
    await this.page.locator('[aria-busy=true]').waitFor({ state: 'detached' });
    expect(await this.page.getByText(UNKNOWN_OUTCOME_TEXT).count()).toBe(0);
  }
}

async function checkDoubleClickAndSlowReply(driver: ActionDriver) {
  const { page, form, fixture } = driver;
  await driver.prepare();
  const received = Promise.withResolvers<Route>();
  driver.interceptors.push(async (route) => received.resolve(route));
  await driver.submitButton.dblclick();
  const heldRequest = await received.promise;
  const { x, y } = (await driver.submitButton.boundingBox())!;

  for (const key of ['Enter', 'Escape', 'Escape']) await page.keyboard.press(key);
  if (fixture.open && !fixture.recovery) await driver.getButton('Cancel').click({ force: true });
  if (fixture.open) expect(await form.isVisible()).toBe(true);
  await driver.expectNothingDoneOrClaimed();

  await heldRequest.continue();
  await driver.waitForSuccess();
  // After a fast reply, the second click of a double click lands on whatever is there by then.
  await page.mouse.move(x + 8, y + 8);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await driver.waitForSuccess();
  await driver.expectEffectCount(1);
  expect(driver.idempotencyKeys).toHaveLength(1);
}

async function checkRetriesByKeyboard(driver: ActionDriver) {
  const { page, form, fixture, idempotencyKeys } = driver;
  await driver.prepare(true);
  driver.interceptors.push(replyUnavailable, driver.loseReply);
  const retryLabel = fixture.recovery ? fixture.submit : 'Try again';
  const retryButton = form.locator('[aria-busy=false]', { hasText: retryLabel });

  await activateByKeyboard(driver.submitButton);
  await waitForText(form, UNKNOWN_OUTCOME_TEXT);
  await driver.expectNothingDoneOrClaimed();

  await page.keyboard.press('Escape');
  await Promise.all([page.waitForEvent('requestfailed'), activateByKeyboard(retryButton)]);
  if (fixture.recovery !== 'refetch') {
    await fixture.changeAfterLostReply?.();
    await retryButton.waitFor();
    await waitForText(form, UNKNOWN_OUTCOME_TEXT);
    await activateByKeyboard(retryButton);
  }
  await driver.waitForSuccess();
  await driver.expectEffectCount(1);
  expect(idempotencyKeys).toHaveLength(fixture.recovery === 'refetch' ? 2 : 3);
  expect([...new Set(idempotencyKeys)]).toEqual([
    fixture.isPublic ? undefined : expect.stringMatching(/.{16}/),
  ]);
}

async function checkConcurrentChange(driver: ActionDriver) {
  const { page, fixture } = driver;
  await driver.prepare();
  driver.interceptors.push((route) => fixture.changeConcurrently().then(() => route.continue()));
  await driver.submitButton.click();
  if (fixture.conflictText === undefined) {
    await driver.waitForSuccess();
    return driver.expectEffectCount(1);
  }
  await waitForText(page, fixture.conflictText);
  return driver.expectNothingDoneOrClaimed();
}

/**
 * Puts an action through a double click and a slow reply; a 503 and a lost reply, by keyboard
 * alone; and a concurrent change. It must take effect at most once, and be reported truthfully.
 */
export async function checkActionUnderFaults(
  browser: ReturnType<typeof useBrowser>,
  route: ApiRoute,
  createFixture: () => Promise<ActionFixture>,
) {
  let page: Page | undefined;
  for (const check of [
    checkDoubleClickAndSlowReply,
    checkRetriesByKeyboard,
    checkConcurrentChange,
  ]) {
    const fixture = await createFixture();
    page ??= (await browser.open(new URL('/healthz', fixture.url).href)).on(
      'dialog',
      // Leave asks first, and so does a reload while a secret has not been copied.
      (prompt) => void prompt.accept(),
    );
    await check(new ActionDriver(page, fixture, route));
    await page.unrouteAll({ behavior: 'ignoreErrors' });
  }
}
