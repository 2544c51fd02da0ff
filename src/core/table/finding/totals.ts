import { kindOf } from './cell-kinds.js';
import { type Cell, cellText, type Grid, isFilled, textsOf } from '../grid.js';
import { plainNumber, smallInteger } from '../numbers.js';
import { amountIn } from '../units.js';

/** The source of a pattern for the words that a row of totals starts with. */
export const TOTAL_WORD =
  '(?:grand |sub-? ?|sous-|zwischen|ins)?(?:total(?:s|e|es)?|tota(?:ux|al)|sum(?:me|a)?|gesamt(?:summe)?)';

const wholeLabel = new RegExp(`^${TOTAL_WORD}(?: g[eé]n[eé]ral)? ?:?$`, 'i');
const partOfLabel = new RegExp(`^${TOTAL_WORD}[ :(]| total$`, 'i');

/** `sure` cannot be a name; `word` can, as `Total` is a company's; `part` has such a word among others. */
export type TotalLabel = 'sure' | 'word' | 'part';

export function totalLabelOf(cells: readonly string[]): TotalLabel | undefined {
  const label = cells.find(isFilled)?.trim() ?? '';
  if (wholeLabel.test(label)) return /^(?:total|suma?)$/i.test(label) ? 'word' : 'sure';
  return partOfLabel.test(label) ? 'part' : undefined;
}

const MARKS = ['.', ','] as const;

/** The value with a decimal point and with a decimal comma, and 0 where it is none. */
function amountsOf(cell: Cell): number[] {
  const plain = typeof cell === 'string' ? smallInteger(cell) : Number(cell.text) || 0;
  if (plain !== undefined) return [plain, plain];
  const text = amountIn(cellText(cell))?.number ?? cellText(cell);
  return MARKS.map((mark) => Number(plainNumber(text, mark)) || 0);
}

/** The sums of some columns, each under both decimal marks. */
export class Sums {
  private readonly sums: number[];
  /** How many numbers other than zero went into each. */
  private readonly parts: number[];

  constructor(private readonly columns: readonly number[]) {
    this.sums = new Array<number>(columns.length * MARKS.length).fill(0);
    this.parts = [...this.sums];
  }

  add(amounts: readonly number[]): void {
    for (let at = 0; at < amounts.length; at++) {
      this.sums[at] += amounts[at];
      if (amounts[at] !== 0) this.parts[at]++;
    }
  }

  /** The least share by which one of the row's numbers differs from its column's sum of `leastParts` or more. */
  distanceOf(cells: readonly string[], leastParts = 2): number {
    const amounts = this.columns.flatMap((column) => amountsOf(cells[column] ?? ''));
    return Math.min(
      ...this.sums.map((sum, at) =>
        sum === 0 || this.parts[at] < leastParts ? Infinity : Math.abs(1 - amounts[at] / sum),
      ),
    );
  }
}

/** Adds up a table in a reading of its own, which starts only once a row looks like totals. */
export class RunningSums {
  /** All rows so far but those with the label of a total. */
  readonly all: Sums;
  /** Those since the last with such a label. */
  section: Sums;
  private grids?: AsyncIterator<Grid>;
  private grid?: Grid;
  private row = 0;

  constructor(
    private readonly columns: readonly number[],
    private readonly reread: () => AsyncIterable<Grid>,
  ) {
    this.all = new Sums(columns);
    this.section = new Sums(columns);
  }

  /** Adds the rows above `line`. */
  async advanceTo(line: number): Promise<void> {
    this.grids ??= this.reread()[Symbol.asyncIterator]();
    for (;;) {
      for (const { grid } = this; grid && this.row < grid.length; this.row++) {
        if (grid.lines[this.row] >= line) return;
        if (grid.width(this.row) > 0) this.add(grid, this.row);
      }
      const next = await this.grids.next();
      if (next.done) return;
      [this.grid, this.row] = [next.value, 0];
    }
  }

  async close(): Promise<void> {
    await this.grids?.return?.();
  }

  private add(grid: Grid, row: number): void {
    const first = cellText(grid.cell(row, 0));
    const label = totalLabelOf(isFilled(first) ? [first] : textsOf(grid, row));
    if (label === 'sure' || label === 'word' || (label && this.section.distanceOf(textsOf(grid, row)) < EXACT)) {
      this.section = new Sums(this.columns);
      return;
    }
    const amounts: number[] = [];
    for (const column of this.columns) amounts.push(...amountsOf(grid.cell(row, column)));
    this.all.add(amounts);
    this.section.add(amounts);
  }
}

/** Leaves room for the noise of binary arithmetic. */
export const EXACT = 1e-9;

export const hasAmount = (cells: readonly string[]): boolean => cells.some((cell) => kindOf(cell) === 'number');
