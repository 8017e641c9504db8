import { createHash } from 'node:crypto';

/**
 * A seeded pseudorandom generator. Each client forks its own, so that its choices do not depend on
 * timing.
 */
export class SeededRandom {
  private drawCount = 0;

  constructor(private readonly seed: string) {}

  fork(name: string) {
    return new SeededRandom(`${this.seed} ${name}`);
  }

  nextFloat(min: number, max: number) {
    const digest = createHash('md5').update(`${this.seed} ${this.drawCount++}`).digest();
    return min + (digest.readUInt32BE() / 2 ** 32) * (max - min);
  }

  nextBoolean(probability: number) {
    return this.nextFloat(0, 1) < probability;
  }

  pick<T>(items: readonly T[]) {
    return items[Math.floor(this.nextFloat(0, items.length))]!;
  }

  shuffle<T>(items: readonly T[]) {
    const keyedItems = items.map((item) => ({ item, sortKey: this.nextFloat(0, 1) }));
    return keyedItems.sort((a, b) => a.sortKey - b.sortKey).map(({ item }) => item);
  }
}
