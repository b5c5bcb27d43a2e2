/** A binary heap of nodes by their estimates. A node may be in it several times. */
export class OpenList {
  size = 0;
  readonly #nodes: number[] = [];
  readonly #estimates: number[] = [];

  push(node: number, estimate: number): void {
    const nodes = this.#nodes, estimates = this.#estimates;
    let place = this.size++;
    nodes[place] = node;
    estimates[place] = estimate;
    while (place > 0) {
      const parent = (place - 1) >> 1;
      if (estimates[parent] <= estimate) break;
      nodes[place] = nodes[parent];
      estimates[place] = estimates[parent];
      place = parent;
    }
    nodes[place] = node;
    estimates[place] = estimate;
  }

  /** Takes out the node of the least estimate. */
  pop(): number {
    const nodes = this.#nodes, estimates = this.#estimates, size = --this.size;
    const least = nodes[0], node = nodes[size], estimate = estimates[size];
    let place = 0;
    for (let child = 1; child < size; child = 2 * place + 1) {
      if (child + 1 < size && estimates[child + 1] < estimates[child]) child++;
      if (estimate <= estimates[child]) break;
      nodes[place] = nodes[child];
      estimates[place] = estimates[child];
      place = child;
    }
    nodes[place] = node;
    estimates[place] = estimate;
    return least;
  }
}
