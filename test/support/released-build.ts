import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

/** The release whose stored data and API the current build must keep supporting. */
export const RELEASED_COMMIT = '361bb49';

const PROJECT_DIRECTORY = fileURLToPath(new URL('../..', import.meta.url));
const CACHE_DIRECTORY = join(PROJECT_DIRECTORY, 'node_modules/.cache/anteroom-releases');

/** False in a shallow clone or a source archive. */
export function isCommitAvailable(commit = RELEASED_COMMIT) {
  const args = ['cat-file', '-e', `${commit}^{commit}`];
  return spawnSync('git', args, { cwd: PROJECT_DIRECTORY }).status === 0;
}

/**
 * Builds the server of `commit` (not its pages or client) with that commit's own lock file, and
 * returns the path of its `dist/main.js`. The build is cached by commit.
 */
export async function buildRelease(commit = RELEASED_COMMIT) {
  const releaseDirectory = join(CACHE_DIRECTORY, commit);
  const mainPath = join(releaseDirectory, 'dist/main.js');
  if (existsSync(mainPath)) return mainPath;
  if (!isCommitAvailable(commit)) {
    throw new Error(
      `Cannot build commit ${commit}: it is not in this checkout's git history. ` +
        'Use a full clone, or run `git fetch --unshallow`.',
    );
  }

  await mkdir(CACHE_DIRECTORY, { recursive: true });
  // Renamed when complete, so that an interrupted or concurrent build is never used.
  const stagingDirectory = await mkdtemp(`${releaseDirectory}-staging-`);
  const runProgram = (program: string, args: string[], cwd = stagingDirectory) =>
    promisify(execFile)(program, args, { cwd });
  try {
    const archivePath = join(stagingDirectory, 'source.tar');
    await runProgram('git', ['archive', '--output', archivePath, commit], PROJECT_DIRECTORY);
    await runProgram('tar', ['-xf', archivePath]);
    await runProgram('npm', [
      'ci',
      '--ignore-scripts',
      '--include=dev',
      '--prefer-offline',
      '--no-audit',
    ]);
    await runProgram(join(stagingDirectory, 'node_modules/.bin/nest'), ['build']);
    await rename(stagingDirectory, releaseDirectory).catch((error: unknown) => {
      // A concurrent build of the same commit may have finished first.
      if (!existsSync(mainPath)) throw error;
    });
  } finally {
    await rm(stagingDirectory, { recursive: true, force: true });
  }
  return mainPath;
}
