import { isDeepStrictEqual } from 'node:util';
import type { QueuedRequest } from '../../../sdk/actions.js';
import { limits } from '../../../sdk/values.js';

const RANGES_NAMED = 20;

/** What one row would send on its own. */
export interface RowRequest {
  readonly target: Pick<QueuedRequest, 'path' | 'query' | 'headers'>;
  readonly body: QueuedRequest['body'];
  readonly file: string;
  readonly line: number;
}

/** How many rows go in one JSON array, and the text around them. */
export interface Packing {
  readonly rows: number;
  readonly opening: string;
  readonly closing: string;
}

/** Such as `in.csv:2-11, 14`. Rows that are scattered have only their first lines named. */
function linesOf(rows: readonly RowRequest[]): string {
  const ranges: { file: string; first: number; last: number }[] = [];
  for (const { file, line } of rows) {
    const range = ranges.at(-1);
    if (range?.file === file && (line === range.last || line === range.last + 1)) range.last = line;
    else if (ranges.push({ file, first: line, last: line }) > RANGES_NAMED) break;
  }
  const texts = ranges.map(({ file, first, last }, at) => {
    if (at === RANGES_NAMED) return '…';
    return `${file === ranges[at - 1]?.file ? '' : `${file}:`}${first}${last > first ? `-${last}` : ''}`;
  });
  return texts.join(', ');
}

/** Puts consecutive rows in one request, for as long as they have the same URL and headers and there is room. */
export class RequestPacker {
  private full: QueuedRequest[] = [];
  private rows: RowRequest[] = [];
  private size = 0;

  constructor(private readonly packing?: Packing) {}

  add(row: RowRequest): void {
    if (!this.packing) return void this.full.push({ ...row.target, rows: 1, lines: linesOf([row]), body: row.body });
    const first = this.rows[0]?.target ?? row.target;
    const isAlike = first === row.target || isDeepStrictEqual(first, row.target);
    const size = row.body?.length ?? 0;
    if (!isAlike || this.size + size > limits.requestBytes) this.pack();
    this.size += size;
    if (this.rows.push(row) === this.packing.rows) this.pack();
  }

  takeFull(): QueuedRequest[] {
    return this.full.splice(0);
  }

  takeAll(): QueuedRequest[] {
    this.pack();
    return this.takeFull();
  }

  private pack(): void {
    const { rows, packing } = this;
    if (!packing || rows.length === 0) return;
    const body = packing.opening + rows.map((row) => row.body).join(',') + packing.closing;
    this.full.push({ ...rows[0].target, rows: rows.length, lines: linesOf(rows), body });
    this.rows = [];
    this.size = 0;
  }
}
