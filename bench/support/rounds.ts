/** Makes a function that registers work too slow for Deno.bench's own number of rounds. */
export function slowBench(
  rounds: { n: number; warmup: number },
): (group: string, name: string, work: () => unknown) => void {
  // Deno.bench wants no result.
  return (group, name, work) =>
    Deno.bench(name, { group, ...rounds }, async () => void await work());
}
