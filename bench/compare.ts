// `deno task compare [--json] [--only ID,...]`: Kiln against its peers, and against its targets.

import { Command } from "commander";
import { suggestName } from "../src/core/suggest.ts";
import { listFlag } from "../tasks/support/flags.ts";
import { filesUnder } from "../tasks/support/repository.ts";
import type { Row } from "./support/row.ts";

const command = new Command("deno task compare")
  .option("--only <ids>", "the rows to measure", listFlag)
  .option("--json", "print an array of { id, value, peer, ... }")
  .exitOverride(({ exitCode }) => Deno.exit(exitCode === 0 ? 0 : 2))
  .parse(Deno.args, { from: "user" });
const { only, json } = command.opts<{ only?: string[]; json?: boolean }>();

// Each file in rows/ exports its `rows`.
const rows: Row[] = [];
for (const path of filesUnder("bench/rows")) rows.push(...(await import(`../${path}`)).rows);
const ids = rows.map(({ id }) => id);
const unknown = only?.find((id) => !ids.includes(id));
if (unknown !== undefined) command.error(`error: no row ${unknown}; ${suggestName(unknown, ids)}`);

const results = [];
for (const { measure, ...row } of rows.filter(({ id }) => only?.includes(id) ?? true)) {
  const { value, peer, detail } = await measure();
  const { id, atLeast = -Infinity, atMost = Infinity } = row;
  const met = value === null ? null : value >= atLeast && value <= atMost;
  results.push({ ...row, value, peer, met, detail });

  const target = row.atLeast === undefined ? `at most ${atMost}` : `at least ${atLeast}`;
  const verdict = met === null ? "skipped" : met ? "met" : "MISSED";
  const shown = value === null ? "-" : String(Number(value.toPrecision(value < 1000 ? 3 : 6)));
  const line = `${id.padEnd(15)}${shown.padStart(7)}  ${target.padEnd(15)}${
    verdict.padEnd(8)
  }${detail} (${peer})`;
  (json ? console.error : console.log)(line);
}
if (json) console.log(JSON.stringify(results));
