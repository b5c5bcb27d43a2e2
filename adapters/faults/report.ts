/** Prints a peer's answer beside the right one. `golden` names the case that it fails. */
export function report(
  golden: string,
  what: string,
  { right, found }: { right: number; found: number | undefined },
): void {
  const isRight = found !== undefined && Math.abs(found - right) <= 1e-4 * Math.abs(right);
  console.log(`${isRight ? "mended" : "WRONG "} ${golden}: ${what} is ${found}; right is ${right}`);
}
