import { assertEquals } from "@std/assert";
import { gpuTest } from "../src/testing/gpu.ts";
import { readFile } from "./support/files.ts";
import { goldenChecks } from "./support/golden_suite.ts";
import { GOLDEN_FOLDER } from "./support/presets.ts";

for (const { name, run } of await goldenChecks(GOLDEN_FOLDER)) {
  const check = async (gpu?) => assertEquals((await run({ readFile, gpu }, false)).failures, []);
  Deno.test(`golden ${name}`, () => check());
  gpuTest(`golden ${name}`, check);
}
