// Work in small steps, for no longer than a frame can spare.

/** Milliseconds since any fixed moment. It must not run backward. */
export type Clock = () => number;

export const REAL_CLOCK: Clock = () => performance.now();

/** Takes one small step and returns true, or returns false if it has nothing to do now. */
export type Task = () => boolean;

/**
 * Gives each step to the task that has had the least time, the first of equals, and stops when a
 * step as long as the longest so far would pass the deadline. One step is always taken, so that
 * work ends on any budget.
 */
export function runUntil(deadline: number, clock: Clock, tasks: readonly Task[]): void {
  const spent = tasks.map(() => 0);
  let now = clock(), longest = 0;
  for (;;) {
    let next = 0;
    for (let task = 1; task < tasks.length; task++) if (spent[task] < spent[next]) next = task;
    if (spent[next] === Infinity) return;
    if (!tasks[next]()) {
      spent[next] = Infinity;
      continue;
    }
    const before = now;
    now = clock();
    spent[next] += now - before;
    longest = Math.max(longest, now - before);
    if (now + longest > deadline) return;
  }
}
