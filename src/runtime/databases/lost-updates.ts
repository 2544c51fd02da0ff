// A run that reads a table and then overwrites it would undo what others have written in between.
import { hash } from 'node:crypto';
import { valuesOf } from '../../core/batch/column.js';
import { Failure } from '../../core/diagnostics/problems.js';
import {
  type Cells,
  type Database,
  matchesByKey,
  type OpenOptions,
  plainQuery,
  type Query,
  type ResultColumn,
} from '../../sdk/databases.js';
import type { NodeView } from '../services/service.js';
import { withSession } from './drivers.js';
import type { TableWriting } from './stale-reads.js';

export interface Reading {
  readonly node: NodeView;
  readonly database: Database;
  readonly query: Query;
  readonly columns: readonly ResultColumn[];
}

interface Watch {
  readonly reading: Reading;
  readonly write: TableWriting;
  /** Of the table, just before it was read. */
  readonly digest: number;
  /** Of the rows that the query gave, where `upsert` or `remove` needs them. */
  readonly hashes: number[];
}

const HASH_BYTES = 6;

function* hashesOf({ length, columns, decoders }: Cells): Generator<number> {
  const cells = columns.map(valuesOf);
  for (let row = 0; row < length; row++) {
    const texts = cells.map((column, at) => (column[row] === null ? null : decoders[at].text(column[row])));
    yield Number.parseInt(hash('sha256', JSON.stringify(texts)).slice(0, 2 * HASH_BYTES), 16);
  }
}

export class LostUpdates {
  private readonly watches: Watch[] = [];

  constructor(private readonly options: OpenOptions) {}

  /** Before the query runs. Gives the function that must see its rows. */
  async watch(reading: Reading, writers: readonly TableWriting[]): Promise<(cells: Cells) => void> {
    const hashes: number[] = [];
    for (const write of writers.filter(({ mode }) => mode !== 'append')) {
      this.watches.push({ reading, write, hashes, digest: await this.digestOf(write) });
    }
    const keepsRows = writers.some(matchesByKey);
    return (cells) => {
      if (keepsRows) for (const rowHash of hashesOf(cells)) hashes.push(rowHash);
    };
  }

  /** Looks at each table as late as it can still be read: with `prepare`'s transaction open, or else just before. */
  async refuseAround<Result>(prepare: () => Promise<Result>): Promise<Result> {
    const later: Watch[] = [];
    // ALTER TABLE keeps every reader out.
    const isAltering = this.watches.some(({ write }) => write.altersTable);
    for (const watch of this.watches) {
      if (!isAltering && (await watch.write.database.engine.driver()).readsBesideWriter) later.push(watch);
      else await this.refuseIfChanged(watch);
    }
    const result = await prepare();
    for (const watch of later) await this.refuseIfChanged(watch);
    return result;
  }

  /** The table is compared first, since a query that reads the clock gives other rows each time. */
  private async refuseIfChanged({ reading, write, digest, hashes }: Watch): Promise<void> {
    if ((await this.digestOf(write)) === digest) return;
    if (matchesByKey(write) && (await this.stillGives(reading, hashes))) return;
    const message = `${write.label} has changed since node "${reading.node.id}" read it, and "${write.node.id}" would undo that`;
    throw new Failure('stale-read', message, { hint: 'run again' });
  }

  private async digestOf({ database, table }: TableWriting): Promise<number> {
    return withSession(database, this.options, async (session) => {
      const query = plainQuery(session.dialect.digest(table.sqlName));
      let sum = 0;
      for await (const cells of session.read(query, await session.describe(query))) {
        for (const rowHash of hashesOf(cells)) sum = (sum + rowHash) % 256 ** HASH_BYTES;
      }
      return sum;
    });
  }

  /** Further rows do no harm, as `upsert` and `remove` leave them alone. */
  private stillGives({ database, query, columns }: Reading, hashes: readonly number[]): Promise<boolean> {
    return withSession(database, this.options, async (session) => {
      const found: number[] = [];
      for await (const cells of session.read(query, columns))
        for (const rowHash of hashesOf(cells)) found.push(rowHash);
      const sorted = Float64Array.from(found).sort();
      let at = 0;
      for (const wanted of Float64Array.from(hashes).sort()) {
        while (sorted[at] < wanted) at++;
        if (sorted[at++] !== wanted) return false;
      }
      return true;
    });
  }
}
