import { describeInBrowser } from '../../support/browser.js';
import { testActions } from './action-table.js';
import { CUSTOMER_ACTIONS } from './customer-actions.js';
import { DESK_ACTIONS } from './desk-actions.js';
import { QUEUE_ACTIONS } from './queue-actions.js';

describeInBrowser('the walk-in actions', () => {
  testActions({ ...QUEUE_ACTIONS, ...DESK_ACTIONS, ...CUSTOMER_ACTIONS });
});
