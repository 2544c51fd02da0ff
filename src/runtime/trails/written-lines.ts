import type { Origins } from '../../core/batch/batch.js';
import { textColumnOf } from '../../core/batch/text-column-builder.js';
import { rowTextsOf } from '../../core/batch/trails.js';

interface Stretch {
  readonly firstLine: number;
  /** The index of the row that starts on each line, where a row may take several. */
  readonly rows?: ReadonlyMap<number, number>;
  readonly textOf: (row: number) => string;
}

/** As `rowTextsOf`, but it keeps the trails as bytes, since a whole file's rows stay in memory. */
function keptTextsOf({ file, lines, trails }: Origins): (row: number) => string {
  const bytes = typeof trails === 'object' ? textColumnOf(trails)?.alone() : undefined;
  const bareTextOf = rowTextsOf({ file, lines, trails: bytes ? '' : trails });
  return bytes ? (row) => `${bareTextOf(row).slice(0, -1)}${bytes.at(row) as string}]` : bareTextOf;
}

/** Which row became which line of a file that a node writes. */
export class WrittenLines {
  private readonly stretches: Stretch[] = [];

  constructor(private nextLine: number) {}

  /** The next rows of the file. */
  add(origins: Origins, heights?: readonly number[]): void {
    const firstLine = this.nextLine;
    const rows = heights && new Map(heights.map((height, row) => [(this.nextLine += height) - height, row]));
    if (!heights) this.nextLine += origins.lines.length;
    this.stretches.push({ firstLine, rows, textOf: keptTextsOf(origins) });
  }

  /** The row that starts on this line, as a trail spells it. */
  rowAt(line: number): string | undefined {
    if (line >= this.nextLine) return undefined;
    let [low, high] = [0, this.stretches.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.stretches[middle].firstLine <= line) low = middle + 1;
      else high = middle;
    }
    if (low === 0) return undefined;
    const { firstLine, rows, textOf } = this.stretches[low - 1];
    const row = rows ? rows.get(line) : line - firstLine;
    return row === undefined ? undefined : textOf(row);
  }
}
