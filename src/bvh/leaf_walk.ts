import { type Bvh, MAX_DEPTH, nodeCount } from "./bvh.ts";
import { ShearedRay } from "./sheared_ray.ts";

/** What `nextLeaf` gives when the walk is over. */
export const NO_LEAF = -1;

/** Visits the leaves whose boxes a ray enters, nearer child first. One walk serves many rays. */
export class LeafWalk {
  /** Set its origin and direction, then call `start`. */
  readonly ray = new ShearedRay();
  /** Nodes taken from the stack, over all walks. */
  visits = 0;

  #bvh: Bvh = { bounds: new Float32Array(), links: new Uint32Array() };
  #near = 0;
  // Nodes still to visit, each with the distance at which the ray enters it.
  readonly #nodes = new Uint32Array(MAX_DEPTH);
  readonly #entries = new Float64Array(MAX_DEPTH);
  #height = 0;

  start(bvh: Bvh, near: number, far: number): void {
    this.#bvh = bvh;
    this.#near = near;
    this.#height = 0;
    if (nodeCount(bvh) === 0) return;
    this.ray.aim(bvh.bounds);
    this.#push(0, this.ray.enterBox(bvh.bounds, 0, near, far));
  }

  /** The next leaf that begins no farther than `far`, which callers shorten as they find hits. */
  nextLeaf(far: number): number {
    const { ray } = this;
    const { bounds, links } = this.#bvh;
    while (this.#height > 0) {
      const node = this.#nodes[--this.#height];
      if (this.#entries[this.#height] > far + ray.slack) continue;
      this.visits++;
      if (links[2 * node + 1] > 0) return node;

      const left = links[2 * node], right = left + 1;
      const leftEntry = ray.enterBox(bounds, left, this.#near, far);
      const rightEntry = ray.enterBox(bounds, right, this.#near, far);
      if (leftEntry <= rightEntry) {
        this.#push(right, rightEntry);
        this.#push(left, leftEntry);
      } else {
        this.#push(left, leftEntry);
        this.#push(right, rightEntry);
      }
    }
    return NO_LEAF;
  }

  #push(node: number, entry: number): void {
    if (entry === Infinity) return;
    this.#nodes[this.#height] = node;
    this.#entries[this.#height++] = entry;
  }
}
