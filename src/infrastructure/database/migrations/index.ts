import { AuditEntries1799400700000 } from './audit-entries.js';
import { EndpointHealth1799400300001 } from './endpoint-health.js';
import { Fleets1798761600000 } from './fleets.js';
import { Installation1798761500000 } from './installation.js';
import { MaxRetryAfter1799401000000 } from './max-retry-after.js';
import { OnePerSubject1799400200000 } from './one-per-subject.js';
import { Tenants1798761700000 } from './tenants.js';
import { UsageAndHistory1799400600001 } from './usage-and-history.js';
import { WalkInQueues1798762400000 } from './walk-in-queues.js';
import { WebhookRecovery1799400300000 } from './webhook-recovery.js';
import { WalkInVisits1799400400001 } from './walk-in-visits.js';
import { Webhooks1798762000000 } from './webhooks.js';
import { IdempotencyAndPendingTasks1799400000001 } from './idempotency-and-pending-tasks.js';
import { WorkspaceGate1799400900001 } from './workspace-gate.js';
import { WorkspaceLimits1799400100001 } from './workspace-limits.js';

/** TypeORM runs these in the order of the timestamps that end their names. */
export const migrations = [
  AuditEntries1799400700000,
  Installation1798761500000,
  Fleets1798761600000,
  Tenants1798761700000,
  Webhooks1798762000000,
  WalkInQueues1798762400000,
  IdempotencyAndPendingTasks1799400000001,
  WebhookRecovery1799400300000,
  EndpointHealth1799400300001,
  OnePerSubject1799400200000,
  WorkspaceLimits1799400100001,
  WalkInVisits1799400400001,
  MaxRetryAfter1799401000000,
  WorkspaceGate1799400900001,
  UsageAndHistory1799400600001,
];
