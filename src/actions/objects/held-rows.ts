import path from 'node:path';
import {
  type BadRows,
  type Batch,
  consecutiveOrigins,
  type RunContext,
  type Schema,
  sift,
  storedColumns,
  UNREAD,
  type Value,
  valueAt,
  withColumns,
} from '../../sdk/index.js';
import type { StagedObjects } from '../../sdk/objects.js';
import { createBatchFile, readBatchFile } from '../../sdk/values.js';

interface LateReject {
  readonly ordinal: number;
  readonly error: string;
  /** Of the staged object. */
  readonly values: readonly Value[];
}

/** All there is to keep of unmarked rows that follow each other in a file, when no column is kept. */
interface Stretch {
  readonly file: string;
  readonly firstLine: number;
  readonly length: number;
  readonly trails?: string;
}

function stretchOf(batch: Batch): Stretch | undefined {
  const { file, lines, labels, trails } = batch.origins;
  const isBare = !labels && typeof file === 'string' && storedColumns(batch).every(({ length }) => length === 0);
  if (!isBare || typeof trails === 'object' || lines.some((line, row) => line !== lines[0] + row)) return undefined;
  return { file, firstLine: lines[0], length: batch.length, trails };
}

async function* lateRejectsOf(staged: StagedObjects): AsyncGenerator<LateReject, undefined> {
  for await (const { rows, ordinals, errors } of staged.rejects()) {
    for (const [row, ordinal] of ordinals.entries()) {
      yield { ordinal, error: errors[row], values: storedColumns(rows).map((column) => valueAt(column, row)) };
    }
  }
}

/**
 * The input of `writeObjects`, on disk until the store has judged it. A column that the objects hold as it is, and that
 * no later node reads, is left out: a rejected row gets it back from its object.
 */
export class HeldRows {
  /** The first batches, for as long as each is a stretch. The file has the rest. */
  private readonly stretches: Stretch[] = [];

  /** @param verbatim For each column of `input`, the property that holds it as it is, or -1. */
  constructor(
    private readonly run: RunContext,
    private readonly input: Schema,
    private readonly verbatim: readonly number[],
  ) {}

  /** Takes the node's batches, which have the columns of `schema` and then the input columns that are not verbatim. */
  async *objects(schema: Schema): AsyncGenerator<Batch> {
    const { run, input, verbatim } = this;
    const held = await createBatchFile(await this.file());
    let isOnDisk = false;
    try {
      for await (const batch of run.input()) {
        const columns = storedColumns(batch);
        let other = schema.length;
        const kept = verbatim.map((property, index) =>
          property < 0 ? columns[other++] : run.demand.columns[index] ? columns[property] : UNREAD,
        );
        // The trails are of use only to a later writer of objects.
        const isTaken = run.demand.ports.length > 0 || run.demand.columns.includes(true);
        const origins = isTaken ? batch.origins : { ...batch.origins, trails: undefined };
        const rows = withColumns({ ...batch, origins }, input, kept);
        const stretch: Stretch | undefined = isOnDisk ? undefined : stretchOf(rows);
        isOnDisk = !stretch;
        if (stretch) this.stretches.push(stretch);
        else await held.append(rows);
        yield withColumns(batch, schema, columns.slice(0, schema.length));
      }
    } finally {
      await held.close();
    }
  }

  /** Emits the rows that the store takes, and rejects the others. */
  async passOn(staged: StagedObjects): Promise<void> {
    const rejects = lateRejectsOf(staged);
    let { value: next } = await rejects.next();
    let first = 0;
    for await (const batch of this.batches()) {
      const late: LateReject[] = [];
      for (; next && next.ordinal < first + batch.length; { value: next } = await rejects.next()) late.push(next);
      const bad: BadRows = new Map(late.map(({ ordinal, error }) => [ordinal - first, error]));
      first += batch.length;
      const { out, rejected } = sift(batch, batch, bad);
      await this.run.emit({ out, rejected: rejected && { ...rejected, rows: this.completed(rejected.rows, late) } });
    }
  }

  private async *batches(): AsyncGenerator<Batch> {
    const { input: schema } = this;
    for (const { file, firstLine, length, trails } of this.stretches) {
      const origins = { ...consecutiveOrigins(file, firstLine, length), trails };
      yield { schema, length, columns: schema.map(() => UNREAD), origins };
    }
    yield* readBatchFile(await this.file(), schema);
  }

  private completed(rows: Batch, late: readonly LateReject[]): Batch {
    const columns = storedColumns(rows).map((column, index) =>
      column.length > 0 ? column : late.map(({ values }) => values[this.verbatim[index]]),
    );
    return withColumns(rows, this.input, columns);
  }

  private async file(): Promise<string> {
    return path.join(await this.run.scratch(), 'rows');
  }
}
