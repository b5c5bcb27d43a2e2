import { InputError, KilnError, quoted } from "../core/errors.ts";
import { suggestName } from "../core/suggest.ts";
import { type GoldenCase, readCaseFile } from "./case.ts";
import { judgeOutput, type Mismatch } from "./judge.ts";
import { CASE_RUNNERS } from "./runners.ts";

/** An output that does not match its golden. */
export interface Failure extends Mismatch {
  /** The output's file name. */
  output: string;
  /** What should replace the golden, if the golden is Kiln's own and so may be rewritten. */
  update?: Uint8Array;
}

/** Runs a case and judges each expected output. No failures means that it passed. */
export async function runCase(golden: GoldenCase): Promise<Failure[]> {
  const load = CASE_RUNNERS.get(golden.stage);
  if (!load) {
    const hint = suggestName(golden.stage, [...CASE_RUNNERS.keys()]);
    throw new InputError(`${golden.path}: unknown stage ${quoted(golden.stage)}; ${hint}`);
  }
  const outputs = await (await load())(golden);

  const failures: Failure[] = [];
  for (const [output, expectation] of Object.entries(golden.expected)) {
    const actual = outputs[output];
    if (!actual) {
      throw new KilnError(
        `${golden.path}: there is no output ${output}; ${
          suggestName(output, Object.keys(outputs))
        }`,
      );
    }
    const expected = await readCaseFile(golden, output).catch(() => undefined);
    const mismatch = expected
      ? judgeOutput(output, actual, expected, expectation)
      : { message: "its golden is missing", evidence: {} };
    if (mismatch) {
      failures.push({
        output,
        ...mismatch,
        update: expectation.source === "kiln" ? actual : undefined,
      });
    }
  }
  return failures;
}
