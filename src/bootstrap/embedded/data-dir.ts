import { randomBytes } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'libsql';
import { StartupError } from '../../common/errors/startup-error.js';

/** Takes an exclusive lock on `dataDir`, and returns the function that releases it. */
export function lockDataDir(dataDir: string): () => void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    createPrivateFile(join(dataDir, 'lock'));
  } catch (cause) {
    throw new StartupError(`DATA_DIR ${dataDir} cannot be used: ${String(cause)}`, { cause });
  }
  // SQLite takes an OS file lock, which unlike a pid file is released when the process dies.
  const lock = new Sqlite(join(dataDir, 'lock'), { timeout: 0 });
  try {
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
  } catch (cause) {
    lock.close();
    throw new StartupError(`DATA_DIR ${dataDir} is in use by another Anteroom server.`, { cause });
  }
  return () => lock.close();
}

/** Creates an empty file that only its owner can read, unless it exists. Returns `path`. */
export function createPrivateFile(path: string): string {
  // Closing any descriptor of an existing file would release this process's SQLite locks on it.
  if (!existsSync(path)) appendFileSync(path, '', { mode: 0o600 });
  return path;
}

/** Atomically and durably writes a file that only its owner can read. */
export function writePrivateFile(path: string, content: string | Buffer): void {
  writeFileSync(`${path}.new`, content, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
  // The new name survives a power cut only once its directory is synced.
  const directory = openSync(dirname(path), 'r');
  fsyncSync(directory);
  closeSync(directory);
}

/** Returns the secret in `fileName`, and generates it if the file does not exist. */
export function getOrCreateSecret(dataDir: string, fileName: string, prefix = ''): string {
  const path = join(dataDir, fileName);
  if (!existsSync(path)) writePrivateFile(path, prefix + randomBytes(32).toString('base64url'));
  return readFileSync(path, 'utf8').trim();
}
