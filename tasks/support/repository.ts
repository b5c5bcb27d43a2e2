// What the repository's own chores share.

import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Every file under these folders, from the root and with forward slashes. */
export function filesUnder(...folders: string[]): string[] {
  const walk = (folder: string): string[] =>
    [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) =>
      isDirectory
        ? walk(join(folder, name))
        : [relative(ROOT, join(folder, name)).replaceAll(sep, "/")]
    );
  return folders.flatMap((folder) => walk(join(ROOT, folder))).sort();
}

export function isTestCode(path: string): boolean {
  return path.endsWith("_test.ts") || path.includes("/testing/");
}

/** Runs Deno in the root, and tells whether it succeeded. */
export async function deno(args: string[], options: Deno.CommandOptions = {}): Promise<boolean> {
  const command = new Deno.Command(Deno.execPath(), { args, cwd: ROOT, ...options });
  return (await command.spawn().status).success;
}
