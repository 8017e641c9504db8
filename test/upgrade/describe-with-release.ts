import { beforeAll, describe } from '@jest/globals';
import { buildRelease, isCommitAvailable, RELEASED_COMMIT } from '../support/released-build.js';

const BUILD_TIMEOUT_MS = 600_000;

/**
 * A `describe` whose tests need the released build. Without the commit in git history it is
 * skipped with a warning, except in CI, where `buildRelease` fails it.
 */
export function describeWithRelease(name: string, defineTests: () => void) {
  if (!process.env.CI && !isCommitAvailable()) {
    console.warn(`Skipping "${name}": commit ${RELEASED_COMMIT} is not in the git history.`);
    return describe.skip(name, defineTests);
  }
  describe(name, () => {
    beforeAll(() => buildRelease(), BUILD_TIMEOUT_MS);
    defineTests();
  });
}
