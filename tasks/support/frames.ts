import { setImmediate } from "node:timers/promises";

/**
 * Paces a frame loop. It sleeps with the event loop shut, and then lets the loop turn once, so the
 * time that it returns is all that this thread spent on messages since the last frame.
 */
export function framePacer(frameMs: number): () => Promise<number> {
  const neverSignalled = new Int32Array(new SharedArrayBuffer(4));
  let due = 0;
  return async () => {
    due = Math.max(due + frameMs, performance.now());
    Atomics.wait(neverSignalled, 0, 0, Math.max(0, due - performance.now()));
    const start = performance.now();
    await setImmediate();
    return performance.now() - start;
  };
}
