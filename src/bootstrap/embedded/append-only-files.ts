import { copyFile, glob, open, readFile, truncate } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Logger } from '@nestjs/common';
import { writePrivateFile } from './data-dir.js';
import { convertToPortableRdb, PORTABLE_RDB_HEADER } from './portable-rdb.js';

const CHUNK_BYTES = 64 * 1024;
const logger = new Logger('EmbeddedRedis');

/** Makes the append-only files under `directory` loadable by any supported Redis or Valkey. */
export async function repairAppendOnlyFiles(directory: string): Promise<void> {
  for await (const path of glob('appendonlydir/*.{incr.aof,base.rdb}', { cwd: directory })) {
    if (path.endsWith('.rdb')) await convertBaseFile(join(directory, path));
    else await removeTrailingZeros(join(directory, path), directory);
  }
}

/** The Redis that wrote a file that cannot be converted can still load it. */
async function convertBaseFile(path: string): Promise<void> {
  try {
    const rdb = await readFile(path);
    if (rdb.toString('latin1', 0, PORTABLE_RDB_HEADER.length) === PORTABLE_RDB_HEADER) return;
    writePrivateFile(path, convertToPortableRdb(rdb));
  } catch (error) {
    logger.warn(`${path} was not converted to the format of Redis 7.0: ${String(error)}`);
  }
}

/**
 * After a power cut, a file may have its new length and zeros in place of its unsynced bytes. Redis
 * rejects the zeros, but itself discards the incomplete command or transaction that precedes them.
 */
async function removeTrailingZeros(path: string, backupDirectory: string): Promise<void> {
  await using file = await open(path);
  const { size } = await file.stat();
  let length = size;
  while (length > 0) {
    const position = Math.max(0, length - CHUNK_BYTES);
    const { buffer } = await file.read({ buffer: Buffer.alloc(length - position), position });
    length = position + buffer.findLastIndex((byte) => byte !== 0) + 1;
    if (length > position) break;
  }
  if (length === size) return;

  const backupPath = join(backupDirectory, `${basename(path)}.${Date.now()}.damaged`);
  await copyFile(path, backupPath);
  await truncate(path, length);
  logger.warn(
    `${path} ended in ${size - length} zero bytes, as after a power cut. ` +
      `They were removed; the original is ${backupPath}.`,
  );
}
