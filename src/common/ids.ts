import { randomBytes } from 'node:crypto';

/** Returns an id such as `ws_0mxk3v9c1a41f07be2d95`. Ids sort by creation time, for cursors. */
export function createId(prefix: string, timeMs = Date.now()): string {
  return `${prefix}_${timeMs.toString(36).padStart(9, '0')}${randomBytes(6).toString('hex')}`;
}

export const ID_PATTERN = /^[\w-]{1,96}$/;

/** Whether `value` is safe in a Redis key or a query. The resource need not exist. */
export function isId(value: unknown): value is string {
  return typeof value === 'string' && ID_PATTERN.test(value);
}
