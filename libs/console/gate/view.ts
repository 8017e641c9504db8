/** What the waiting page shows. */
export interface View {
  state:
    | 'joining'
    | 'countdown'
    | 'waiting'
    | 'paused'
    | 'admitted'
    | 'refused'
    | 'outage'
    | 'cookiesBlocked';
  position?: number | null;
  etaS?: number | null;
  /** From 0 to 1. */
  progress?: number;
  opening?: {
    opensAt: string;
    /** The server's time minus this device's. */
    clockOffsetMs: number;
  };
}

const SAMPLE_COUNTDOWN_MS = 754_000;

/** Sample values for `?preview=`. Any value but a state's name shows `waiting`. */
export function createPreview(state: string): View {
  const queued = { position: 1284, progress: 0.6 };
  if (state === 'paused' || state === 'outage') return { state, ...queued };
  if (state !== 'countdown') return { state: 'waiting', etaS: 420, ...queued };
  const opensAt = new Date(Date.now() + SAMPLE_COUNTDOWN_MS).toISOString();
  return { state, opening: { opensAt, clockOffsetMs: 0 } };
}
