import type { Command } from "commander";
import { InputError, KilnError } from "../../src/core/errors.ts";
import { goldenChecks, type Outcome } from "../support/golden_suite.ts";
import { GOLDEN_FOLDER } from "../support/presets.ts";
import { addRuntimeFlags, openRuntime, type RuntimeFlags } from "../support/runtime.ts";
import { printJson, printLine, printNote } from "../support/terminal.ts";

interface ConformFlags extends RuntimeFlags {
  golden?: string;
  update?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  addRuntimeFlags(command)
    .argument("[names...]", "run only the cases whose names contain one of these")
    .option("--golden <folder>", "a folder of cases (default: Kiln's own)")
    .option("--update", "rewrite the goldens that came from Kiln itself and no longer match")
    .option("--json", "print the results as JSON")
    .action(conform);
}

async function conform(names: string[], flags: ConformFlags): Promise<void> {
  const checks = (await goldenChecks(flags.golden ?? GOLDEN_FOLDER))
    .filter((check) => names.length === 0 || names.some((name) => check.name.includes(name)));
  if (checks.length === 0) {
    throw new InputError(
      `There is no golden case${names.length ? ` named like ${names.join(" or ")}` : ""}`,
    );
  }
  using runtime = await openRuntime(flags);

  printNote(`Device: ${runtime.description}`);
  const results = [];
  for (const { name, run } of checks) {
    // Several cases have faulty input on purpose, so their warnings say nothing.
    const outcome = await run({ ...runtime, onWarning: undefined }, flags.update ?? false).catch(
      asFailure,
    );
    const passed = outcome.failures.length === 0;
    results.push({ name, passed, ...outcome });
    if (flags.json) continue;
    printLine(
      `${passed ? "ok  " : "FAIL"} ${name}${
        outcome.updated.length ? ` (updated ${outcome.updated.join(", ")})` : ""
      }`,
    );
    for (const failure of outcome.failures) printLine(`     ${failure}`);
  }

  const failed = results.filter(({ passed }) => !passed).length;
  if (flags.json) printJson({ passed: results.length - failed, failed, cases: results });
  else printLine(`${results.length - failed} passed, ${failed} failed`);
  if (failed > 0) Deno.exitCode = 1;
}

function asFailure(error: unknown): Outcome {
  if (error instanceof KilnError) return { failures: [error.message], updated: [] };
  throw error;
}
