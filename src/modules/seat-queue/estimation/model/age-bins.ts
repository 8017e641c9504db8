// Ages are binned on a log scale, so short and long sessions get the same relative resolution.
const FIRST_EDGE_MS = 50;
const BINS_PER_LOG_UNIT = 4 / Math.LN2;

/** Enough bins for an age of one month. */
export const BIN_COUNT = 104;

/** The fractional bin index of `ageMs`: the bin number plus the relative offset within that bin. */
export function getBinIndex(ageMs: number): number {
  if (ageMs <= FIRST_EDGE_MS) return Math.max(0, ageMs / FIRST_EDGE_MS);
  return Math.min(BIN_COUNT - 1e-6, 1 + Math.log(ageMs / FIRST_EDGE_MS) * BINS_PER_LOG_UNIT);
}

const EDGES_MS = Array.from({ length: BIN_COUNT + 1 }, (_, bin) =>
  bin === 0 ? 0 : FIRST_EDGE_MS * Math.exp((bin - 1) / BINS_PER_LOG_UNIT),
);

export function getBinStartMs(bin: number): number {
  return EDGES_MS[bin] ?? Infinity;
}
