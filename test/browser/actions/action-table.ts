import { afterAll, beforeAll, test } from '@jest/globals';
import { type ActionFixture, checkActionUnderFaults } from '../../support/action-faults.js';
import type { Api } from '../../support/api.js';
import { useBrowser } from '../../support/browser.js';
import { listOperations, type Operation } from '../../support/operations.js';
import { type Receiver, startReceiver } from '../../support/receiver.js';
import { type TestApp, useTestApp } from '../../support/test-app.js';
import { disableUsageScheduler } from '../../support/usage.js';

export interface ActionContext {
  testApp: TestApp;
  admin: Api;
  receiver: Receiver;
}

/** Fixture factories by `<operationId>: <description>`. The action must call that operation. */
export type ActionTable = Record<string, (context: ActionContext) => Promise<ActionFixture>>;

export function getOperationId(actionName: string) {
  return actionName.split(':')[0]!;
}

/** Declares a test for each row of `actions`, all on one server and one browser. */
export function testActions(actions: ActionTable) {
  const testApp = useTestApp({
    env: { WEBHOOK_RETRY_SCHEDULE_S: '3600' },
    prepare: disableUsageScheduler,
  });
  const { admin } = testApp;
  const browser = useBrowser();
  let receiver: Receiver;
  let operations: Operation[];
  beforeAll(async () => {
    receiver = await startReceiver();
    operations = await listOperations(admin);
  });
  afterAll(() => receiver.close());

  test.each(Object.keys(actions))(
    '%s happens at most once, and is reported truthfully',
    (name) => {
      const operation = operations.find(({ id }) => id === getOperationId(name))!;
      return checkActionUnderFaults(browser, operation, () =>
        actions[name]!({ testApp, admin, receiver }),
      );
    },
    60_000,
  );
}
