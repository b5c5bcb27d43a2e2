const SHORTEST_TIMER_MS = 3;

/**
 * Paces a frame loop. It sleeps with the event loop shut, and then lets the loop turn once, so the
 * time that it returns is all that this thread spent on messages since the last frame.
 */
export function framePacer(frameMs: number): () => Promise<number> {
  const neverSignalled = new Int32Array(new SharedArrayBuffer(4));
  let due = 0;
  return async () => {
    due = Math.max(due + frameMs, performance.now());
    // Set before the sleep, the timer is due after it, and the turn waits for nothing.
    const turn = new Promise((resume) => setTimeout(resume));
    Atomics.wait(neverSignalled, 0, 0, Math.max(SHORTEST_TIMER_MS, due - performance.now()));
    const start = performance.now();
    await turn;
    return performance.now() - start;
  };
}
