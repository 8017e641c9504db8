/** A benchmark's printable results, by label. */
export type Results = Record<string, string | number>;

export function computeQuantile(values: number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * fraction)] ?? NaN;
}

export function computeMedian(values: number[]): number {
  return computeQuantile(values, 0.5);
}

export async function measureMs(action: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await action();
  return performance.now() - startMs;
}

/**
 * Runs the variants round-robin, so that machine noise affects them equally. Returns each variant's
 * median, excluding a first warm-up round.
 */
export async function runInterleaved<Name extends string>(
  roundCount: number,
  variants: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const runs = Object.entries<() => Promise<number>>(variants).map(([name, run]) => ({
    name,
    run,
    values: [] as number[],
  }));
  for (let round = 0; round <= roundCount; round++) {
    for (const { run, values } of runs) values.push(await run());
  }
  const medians = runs.map(({ name, values }) => [name, computeMedian(values.slice(1))]);
  return Object.fromEntries(medians) as Record<Name, number>;
}

export const formatRate = (rate: number): string => `${Math.round(rate).toLocaleString('en-US')}/s`;
export const formatMs = (value: number): string => `${value.toFixed(value < 10 ? 2 : 0)} ms`;

export function formatRatio(rate: number, baselineRate: number, baselineName: string): string {
  return `${formatRate(rate)}, ${(rate / baselineRate).toFixed(2)} of ${baselineName}`;
}
