import { OnEvent } from '@nestjs/event-emitter';

/** A class whose instances are task payloads. `taskType` and the JSON of its fields are stored. */
export interface PendingTaskClass {
  readonly taskType: string;
}

/**
 * Returned by a handler to keep its task after the run that precedes the response, so that it runs
 * once more when it is due, in about 3 s.
 */
export const RUN_AGAIN = Symbol('RUN_AGAIN');

/**
 * Registers a method as a handler of a task, which it receives as plain data. A handler may run
 * late, twice, and concurrently on two nodes, so it must act on the current state of SQL.
 */
export function OnPendingTask({ taskType }: PendingTaskClass): MethodDecorator {
  return OnEvent(taskType, { suppressErrors: false });
}
