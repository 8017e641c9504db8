import { mkdtempSync, realpathSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The Redis and Valkey programs between which a `DATA_DIR` must be portable. */
export const PORTABILITY_PROGRAMS = process.env.TEST_PORTABILITY_PROGRAMS?.split(',') ?? [];

/** Returns a PATH on which every build of the server finds `program`, by a link in `directory`. */
export function getPathWithRedis(program: string, directory: string) {
  const binDirectory = mkdtempSync(join(directory, 'bin-'));
  // `valkey-server` is the name that the server tries first.
  symlinkSync(realpathSync(program), join(binDirectory, 'valkey-server'));
  return binDirectory + delimiter + process.env.PATH;
}
