export { AnteroomError } from './error.js';
export type * from './events.js';
export type { Session } from './session.js';
export { type VerifyOptions, verifyWebhook } from './verify-webhook.js';
export { waitForSeat } from './wait-for-seat.js';
export type { Progress, WaitOptions } from './wait-options.js';
