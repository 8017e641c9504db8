import { describeInBrowser } from '../../support/browser.js';
import { testActions } from './action-table.js';
import { SUPPORT_ACTIONS } from './support-actions.js';
import { WEBHOOK_ACTIONS } from './webhook-actions.js';

describeInBrowser('the support and webhook actions', () => {
  testActions({ ...SUPPORT_ACTIONS, ...WEBHOOK_ACTIONS });
});
