import type { Grid } from '../../../sdk/formats.js';
import { NULL_BOUND, TextColumn, viewOf } from '../../../sdk/values.js';
import type { Dialect } from './dialect.js';
import { APOSTROPHE, unguardFormula } from '../../../sdk/formats.js';

/** Records as places in UTF-8, so that a cell becomes a string only when somebody asks for one. */
export class Records implements Grid {
  readonly length: number;
  readonly isAllText = true;
  private readonly view: DataView;

  /**
   * @param bytes As a TextColumn needs them.
   * @param bounds The start and the end of each cell.
   * @param rows Where each row's cells start in `bounds`, and where the last row's end.
   */
  constructor(
    private readonly bytes: Buffer,
    private readonly bounds: Int32Array,
    private readonly rows: readonly number[],
    readonly lines: readonly number[],
    private readonly dialect: Dialect,
  ) {
    this.length = lines.length;
    this.view = viewOf(bytes);
  }

  width(row: number): number {
    return (this.rows[row + 1] - this.rows[row]) >> 1;
  }

  cell(row: number, column: number): string {
    if (column >= this.width(row)) return '';
    const at = this.rows[row] + 2 * column;
    const cell = this.bytes.toString('utf8', this.bounds[at], this.bounds[at + 1]);
    return cell.charCodeAt(0) === APOSTROPHE && this.dialect.isGuarded ? unguardFormula(cell) : cell;
  }

  column(column: number, rows: readonly number[]): TextColumn {
    const { bytes, bounds, rows: starts } = this;
    const cells = new Int32Array(2 * rows.length);
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      const at = starts[row] + 2 * column;
      if (at >= starts[row + 1] || bounds[at] === bounds[at + 1]) {
        cells[2 * index] = cells[2 * index + 1] = NULL_BOUND;
        continue;
      }
      const start = bounds[at];
      const end = bounds[at + 1];
      cells[2 * index] = bytes[start] === APOSTROPHE ? end - Buffer.byteLength(this.cell(row, column)) : start;
      cells[2 * index + 1] = end;
    }
    return new TextColumn(bytes, cells, this.view);
  }
}
