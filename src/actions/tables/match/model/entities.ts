/** Rows joined into entities. Each entity is known by one of its rows, its root. */
export class Entities {
  readonly #parents: Int32Array;
  readonly #sizes: Int32Array;
  /** The rows of an entity form a ring. */
  readonly #next: Int32Array;

  constructor(readonly rows: number) {
    this.#parents = new Int32Array(rows).map((_, row) => row);
    this.#sizes = new Int32Array(rows).fill(1);
    this.#next = this.#parents.slice();
  }

  rootOf(row: number): number {
    const parents = this.#parents;
    for (; parents[row] !== row; row = parents[row]) parents[row] = parents[parents[row]];
    return row;
  }

  sizeOf(row: number): number {
    return this.#sizes[this.rootOf(row)];
  }

  /** Up to `most` rows of the row's entity, starting with itself. */
  someRows(row: number, most: number): number[] {
    const rows = [row];
    for (let at = this.#next[row]; at !== row && rows.length < most; at = this.#next[at]) rows.push(at);
    return rows;
  }

  /** Gives the root of the result. */
  join(first: number, second: number): number {
    let [root, other] = [this.rootOf(first), this.rootOf(second)];
    if (root === other) return root;
    if (this.#sizes[root] < this.#sizes[other]) [root, other] = [other, root];
    this.#parents[other] = root;
    this.#sizes[root] += this.#sizes[other];
    [this.#next[root], this.#next[other]] = [this.#next[other], this.#next[root]];
    return root;
  }
}
