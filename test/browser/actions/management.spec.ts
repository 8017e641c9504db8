import { describeInBrowser } from '../../support/browser.js';
import { testActions } from './action-table.js';
import { FLEET_ACTIONS } from './fleet-actions.js';
import { KEY_ACTIONS } from './key-actions.js';
import { TENANT_ACTIONS } from './tenant-actions.js';

describeInBrowser('the management actions', () => {
  testActions({ ...FLEET_ACTIONS, ...TENANT_ACTIONS, ...KEY_ACTIONS });
});
