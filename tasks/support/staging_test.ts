import { assertEquals } from "@std/assert";
import { join } from "node:path";
import { temporaryFolder } from "../../src/testing/files.ts";
import { fileNamesUnder, writeFiles } from "./files.ts";
import { Recording } from "./recording.ts";
import { createLockedFile, createLockedFolder, writeAll } from "./staging.ts";

Deno.test("writing clears what killed commands left, and spares running ones and users' files", async () => {
  const writers = [
    (folder) => writeFiles([[join(folder, "new"), "text"]]),
    (folder) => {
      using recording = new Recording(folder);
      recording.addFile("new", new Uint8Array(1));
      recording.finish();
    },
  ];
  for (const write of writers) {
    using folder = temporaryFolder();
    const at = (name) => join(folder.path, name);
    const users = [".notes.1.tmp", "a.kiln-1.tmp"];
    for (const name of users) Deno.writeTextFileSync(at(name), "mine");
    {
      using file = createLockedFile(at(".lod.kiln.kiln-1.tmp"));
      using _lock = createLockedFolder(at(".sense.kiln-1.tmp"));
      writeAll(file, new Uint8Array(9));
      await write(folder.path);
      assertEquals(
        await fileNamesUnder(folder.path),
        [...users, "new", ".lod.kiln.kiln-1.tmp", ".sense.kiln-1.tmp/.lock"].sort(),
      );
    }
    await write(folder.path);
    assertEquals(await fileNamesUnder(folder.path), [...users, "new"].sort());
  }
});
