// Dependency files in Make's syntax, which Ninja and Bazel read too.

import { InputError, quoted } from "../../src/core/errors.ts";

/** The rule that `outputs` depend on `inputs`. */
export function depfileText(outputs: string[], inputs: string[]): string {
  const prerequisites = inputs.map((path) => ` \\\n  ${escaped(path)}`).join("");
  // An empty rule for each input keeps Make going when that file is later removed.
  const emptyRules = inputs.map((path) => `\n${escaped(path)}:\n`).join("");
  return `${outputs.map(escaped).join(" ")}:${prerequisites}\n${emptyRules}`;
}

function escaped(path: string): string {
  // Make has no way to quote these that Ninja also reads: they would start a recipe or a variable.
  if (/[\p{Cc};=|*?[\]%]|\\$/u.test(path)) {
    throw new InputError(`--depfile: the name ${quoted(path)} cannot be written in Make's syntax`);
  }
  return path.replace(/(\\*)([ #]|(?<!^[a-z]):)/gi, "$1$1\\$2").replaceAll("$", "$$$$");
}
