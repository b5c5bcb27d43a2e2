import { InputError } from "../../core/errors.ts";
import { WORKSPACE_BYTES } from "./layout.ts";

const PAGE_BYTES = 65536;
const MAX_PAGES = 65536;
const CACHE_LINE = 64;

/** How many threads can cast at once. Further ones wait. A workspace costs nothing until used. */
const WORKSPACES = 64;
/** The first page holds a lock for each workspace, the workspaces follow, and then the trees. */
const FIRST_WORKSPACE = PAGE_BYTES;
const FIRST_TREE = FIRST_WORKSPACE + WORKSPACES * WORKSPACE_BYTES;

/** The memory that the kernel reads its trees from. Workers share it: `memory` can be posted. */
export class KernelMemory {
  readonly memory = new WebAssembly.Memory({
    initial: FIRST_TREE / PAGE_BYTES,
    maximum: MAX_PAGES,
    shared: true,
  });
  /** Views of all that is allocated. `allocate` replaces them. */
  f32 = new Float32Array(this.memory.buffer);
  f64 = new Float64Array(this.memory.buffer);
  u32 = new Uint32Array(this.memory.buffer);
  #end = FIRST_TREE;

  /** The address of `bytes` of fresh memory, aligned to a cache line. Nothing is ever freed. */
  allocate(bytes: number): number {
    const address = this.#end;
    this.#end += Math.ceil(bytes / CACHE_LINE) * CACHE_LINE;
    const pages = this.u32.byteLength / PAGE_BYTES;
    const needed = Math.ceil(this.#end / PAGE_BYTES);
    if (needed > MAX_PAGES) {
      throw new InputError("The scene's trees need more than the SIMD kernel's 4 GiB of memory");
    }
    if (needed > pages) {
      this.memory.grow(Math.min(MAX_PAGES, Math.max(needed, 2 * pages)) - pages);
      this.f32 = new Float32Array(this.memory.buffer);
      this.f64 = new Float64Array(this.memory.buffer);
      this.u32 = new Uint32Array(this.memory.buffer);
    }
    return address;
  }
}

/** Runs `work` with the address of a workspace that no other thread is using. */
export function withWorkspace(memory: WebAssembly.Memory, work: (workspace: number) => void): void {
  const locks = new Int32Array(memory.buffer, 0, WORKSPACES);
  let index = 0;
  while (Atomics.compareExchange(locks, index, 0, 1) !== 0) index = (index + 1) % WORKSPACES;
  try {
    work(FIRST_WORKSPACE + index * WORKSPACE_BYTES);
  } finally {
    Atomics.store(locks, index, 0);
  }
}
