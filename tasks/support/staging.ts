// Output grows under a hidden name beside its target. A command that is killed cannot remove that,
// so the next one to write in the folder does. A lock, which ends with its process, tells what is
// abandoned from what another command is still writing, as under `make -j`.

import { basename, dirname, join } from "node:path";
import { writeAll } from "./write_all.ts";

const STAGING_NAME = /^\..+\.kiln-\d+\.tmp$/;

/** The file in a staging folder that holds the lock for all of it. */
const FOLDER_LOCK = ".lock";

export function stagingPath(target: string): string {
  return join(dirname(target), `.${basename(target)}.kiln-${Deno.pid}.tmp`);
}

/** Creates a file, which is safe from `removeAbandoned` until it is closed. */
export function createLockedFile(path: string): Deno.FsFile {
  const file = Deno.createSync(path);
  try {
    file.lockSync(true);
  } catch {
    // On a file system with no locks, `removeAbandoned` gets none either, and removes nothing.
  }
  return file;
}

/** Creates a folder, which is safe from `removeAbandoned` until the result is closed. */
export function createLockedFolder(path: string): Deno.FsFile {
  Deno.mkdirSync(path, { recursive: true });
  const lock = createLockedFile(join(path, FOLDER_LOCK));
  writeAll(lock, new Uint8Array(1));
  return lock;
}

/** Removes what killed commands were staging in a folder. */
export function removeAbandoned(folder: string): void {
  try {
    for (const { name, isDirectory } of Deno.readDirSync(folder)) {
      const path = join(folder, name);
      if (STAGING_NAME.test(name) && isAbandoned(isDirectory ? join(path, FOLDER_LOCK) : path)) {
        Deno.removeSync(path, { recursive: true });
      }
    }
  } catch {
    // Tidying is no reason to fail, and writing will report a folder that cannot be used.
  }
}

function isAbandoned(path: string): boolean {
  try {
    using file = Deno.openSync(path, { write: true });
    // An empty file may be one that its writer is about to lock.
    return file.statSync().size > 0 && file.tryLockSync(true);
  } catch {
    return false;
  }
}
