import type { BoardResponseDto } from '../../../../src/modules/walk-in/public/dto/public-responses.dto.js';

/** Nothing completes a call that names no counter, so only the latest few are shown. */
const MAX_CALLS_WITHOUT_COUNTER = 4;

export interface Call {
  /** Differs for each call and recall. */
  key: string;
  queue: BoardResponseDto;
  label: string;
  counter: string | null;
  /** When it was last announced. */
  atMs: number;
}

/** `calls` of each queue, newest first. */
function mergeCalls(
  queues: BoardResponseDto[],
  getCalls: (queue: BoardResponseDto) => BoardResponseDto['now_serving'],
): Call[] {
  return queues
    .flatMap((queue) =>
      getCalls(queue).map(({ label, counter, called_at, recalled_at }) => {
        const atMs = Date.parse(recalled_at ?? called_at);
        return { key: `${queue.id} ${label} ${atMs}`, queue, label, counter, atMs };
      }),
    )
    .sort((a, b) => b.atMs - a.atMs);
}

/** Each counter's current call and the latest calls without a counter, newest first. */
export function listCurrentCalls(queues: BoardResponseDto[]): Call[] {
  return mergeCalls(queues, (queue) => [
    ...queue.counters,
    ...queue.now_serving
      .filter(({ counter }) => counter === null)
      .slice(0, MAX_CALLS_WITHOUT_COUNTER),
  ]).filter(
    (call, index, calls) =>
      call.counter === null || index === calls.findIndex(({ counter }) => counter === call.counter),
  );
}
