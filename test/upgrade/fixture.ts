import type { Api } from '../support/api.js';
import type { Receiver } from '../support/receiver.js';

export interface UpgradeContext {
  /** Sends to the released build in `create` and to the current build in checks, as do the clients derived from it. */
  admin: Api;
  receiver: Receiver;
  dataDirectory: string;
  /** When the released build exited, in epoch milliseconds. Infinity while it runs. */
  stoppedMs: number;
}

/** Data that the released build stores, and the checks that the current build must pass on it. */
export interface UpgradeFixture<State = unknown> {
  name: string;
  /** Created last, just before the stop, because it starts timers that must not fire until then. */
  startsTimers?: boolean;
  create(context: UpgradeContext): Promise<State>;
  /** By test name. A check must not depend on the changes that another one makes. */
  checks: Record<string, (state: State, context: UpgradeContext) => Promise<void>>;
}

/** Infers the `State` of the checks from `create`. */
export function defineFixture<State>(fixture: UpgradeFixture<State>) {
  return fixture as UpgradeFixture;
}
