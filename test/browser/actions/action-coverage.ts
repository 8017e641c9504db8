import { getOperationId } from './action-table.js';
import { CUSTOMER_ACTIONS } from './customer-actions.js';
import { DESK_ACTIONS } from './desk-actions.js';
import { FLEET_ACTIONS } from './fleet-actions.js';
import { KEY_ACTIONS } from './key-actions.js';
import { QUEUE_ACTIONS } from './queue-actions.js';
import { SUPPORT_ACTIONS } from './support-actions.js';
import { TENANT_ACTIONS } from './tenant-actions.js';
import { WEBHOOK_ACTIONS } from './webhook-actions.js';

/** The operations that a row of some table puts through the faults. */
export const TESTED_OPERATION_IDS = new Set(
  Object.keys({
    ...CUSTOMER_ACTIONS,
    ...DESK_ACTIONS,
    ...FLEET_ACTIONS,
    ...KEY_ACTIONS,
    ...QUEUE_ACTIONS,
    ...SUPPORT_ACTIONS,
    ...TENANT_ACTIONS,
    ...WEBHOOK_ACTIONS,
  }).map(getOperationId),
);

/** Mutating operations that only a program or a page's timer calls. */
export const OPERATION_IDS_WITHOUT_BUTTON = [
  'BrowserSessions_create',
  'Entries_heartbeat',
  'Gate_poll',
  'Mint_mint',
  'Public_heartbeat',
  'QueueStatus_cancel',
  'Sessions_extend',
  'Sessions_heartbeat',
];
