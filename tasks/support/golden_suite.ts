// The golden cases and the presets' screenshots, as checks that `kiln conform` and the tests run.

import { join } from "node:path";
import { loadCase } from "../../src/conformance/case.ts";
import { runCase } from "../../src/conformance/run_case.ts";
import type { LoadOptions } from "../../src/formats/files.ts";
import type { Runtime } from "../../src/gpu/runtime.ts";
import { encodePng } from "../../src/image/png.ts";
import { render } from "../../src/render/render.ts";
import { loadScene } from "../../src/scene/load.ts";
import { InputError } from "../../src/core/errors.ts";
import { statOf, writeFiles } from "./files.ts";
import { leaveEvidence, loadPreset, presetNames, screenshotMismatch } from "./presets.ts";

export interface Outcome {
  failures: string[];
  /** The goldens that were rewritten. */
  updated: string[];
}

export interface GoldenCheck {
  name: string;
  /** With `update`, a golden that is Kiln's own and does not match is rewritten. */
  run(runtime: Runtime & LoadOptions, update: boolean): Promise<Outcome>;
}

export async function goldenChecks(golden: string): Promise<GoldenCheck[]> {
  if (!(await statOf(golden))?.isDirectory) throw new InputError(`${golden}: no such folder`);
  const checks: GoldenCheck[] = [];
  for await (const { name } of Deno.readDir(golden)) {
    if (await statOf(join(golden, name, "case.json"))) checks.push(caseCheck(golden, name));
  }
  checks.sort((a, b) => a.name < b.name ? -1 : 1);
  return [...checks, ...(await presetNames(golden)).map((name) => presetCheck(golden, name))];
}

function caseCheck(golden: string, name: string): GoldenCheck {
  return {
    name,
    async run(runtime, update) {
      const outcome: Outcome = { failures: [], updated: [] };
      for (
        const failure of await runCase(await loadCase(join(golden, name, "case.json"), runtime))
      ) {
        if (update && failure.update) {
          await writeFiles([[join(golden, name, failure.output), failure.update]]);
          outcome.updated.push(failure.output);
        } else {
          outcome.failures.push(
            `${failure.output}: ${failure.message}${await leaveEvidence(name, failure.evidence)}`,
          );
        }
      }
      return outcome;
    },
  };
}

function presetCheck(golden: string, name: string): GoldenCheck {
  return {
    name: `presets/${name}`,
    async run(runtime, update) {
      const named = await loadPreset(name, golden);
      if (!named.scene) throw new InputError(`The preset ${name} names no scene`);
      const png = encodePng(
        (await render(await loadScene(named.scene, runtime), named.preset, runtime)).image,
      );
      const mismatch = await screenshotMismatch(named, png);
      if (!mismatch || !update) return { failures: mismatch ? [mismatch] : [], updated: [] };
      await writeFiles([[named.screenshot, png]]);
      return { failures: [], updated: [`${name}.png`] };
    },
  };
}
