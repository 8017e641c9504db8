import { CLIENT_FAULTS } from './clients.js';
import { FAILOVER_FAULTS } from './failover.js';
import { NODE_FAULTS } from './nodes.js';
import { REDIS_FAULTS } from './redis.js';
import { STORAGE_FAULTS } from './storage.js';
import { TENANT_FAULTS } from './tenants.js';

export const FAULTS = {
  ...NODE_FAULTS,
  ...REDIS_FAULTS,
  ...FAILOVER_FAULTS,
  ...STORAGE_FAULTS,
  ...CLIENT_FAULTS,
  ...TENANT_FAULTS,
};
