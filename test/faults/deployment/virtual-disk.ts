import { execFileSync } from 'node:child_process';
import { renameSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const MARGIN_BYTES = 8 * 2 ** 20;

function runProgram(program: string, ...args: string[]) {
  execFileSync(program, args, { stdio: 'pipe' });
}

/**
 * Mounts a 512 MiB ext4 image on `directory`. Returns undefined without the permission to mount.
 * The image has only what the file system has flushed from its page cache.
 */
export function mountVirtualDisk(directory: string) {
  const [imagePath, snapshotPath] = [`${directory}.img`, `${directory}.snapshot.img`];
  const fillerPaths = ['filler', 'remainder'].map((name) => join(directory, name));
  // The long commit interval leaves flushing to the programs' own fsync calls.
  const mount = () => runProgram('mount', '-o', 'loop,commit=600', imagePath, directory);
  const unmount = () => runProgram('umount', '--lazy', directory);
  try {
    runProgram('mkfs.ext4', '-q', '-m', '0', '-J', 'size=4', imagePath, '512M');
    mount();
  } catch {
    rmSync(imagePath, { force: true });
    return undefined;
  }

  return {
    fill() {
      const { bavail, bsize } = statfsSync(directory);
      runProgram('fallocate', '-l', String(bavail * bsize - MARGIN_BYTES), fillerPaths[0]);
      try {
        writeFileSync(fillerPaths[1], Buffer.alloc(4 * MARGIN_BYTES));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
      }
    },
    free() {
      for (const path of fillerPaths) rmSync(path);
    },
    /** Discards everything that is not on the disk. Call after killing every process that uses it. */
    discardUnsyncedWrites() {
      // Copied first, because unmounting flushes the page cache.
      runProgram('cp', '--sparse=always', imagePath, snapshotPath);
      unmount();
      renameSync(snapshotPath, imagePath);
      mount();
    },
    remove() {
      unmount();
      rmSync(imagePath);
    },
  };
}
