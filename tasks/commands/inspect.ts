import type { Command } from "commander";
import type { JsonObject } from "../../src/core/json.ts";
import { extensionOf, readBytes } from "../../src/formats/files.ts";
import { loadScene } from "../../src/scene/load.ts";
import { summarizeScene } from "../../src/scene/summary.ts";
import { readFile } from "../support/files.ts";
import { printError, printSummary, printWarning } from "../support/terminal.ts";

export function define(command: Command): void {
  command
    .argument("<file>", "a mesh file, a scene, or a .kiln file, which is also validated")
    .option("--json", "print the summary as JSON")
    .action(async (path: string, { json }: { json?: boolean }) => {
      const summary = extensionOf(path) === "kiln"
        ? await inspectBaked(path)
        : summarizeScene(await loadScene(path, { readFile, onWarning: printWarning }));
      printSummary(summary, json);
    });
}

async function inspectBaked(path: string): Promise<JsonObject> {
  const { decodeStage } = await import("../../src/bake/bake.ts");
  const bytes = await readBytes(path, { readFile });
  const { stage, options, baked } = await decodeStage(bytes, path);
  const problems = stage.validate(baked);
  for (const problem of problems) printError(`${path}: ${problem}`);
  if (problems.length > 0) Deno.exitCode = 1;
  return {
    ...stage.format,
    valid: problems.length === 0,
    fileBytes: bytes.length,
    ...stage.summarize(baked),
    options: options as JsonObject,
  };
}
