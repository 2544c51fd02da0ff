import { type DuckDBAppender, DuckDBDataChunk } from '@duckdb/node-api';
import duckdb from '@duckdb/node-bindings';
import { type Batch, originOf, sliceRows } from '../../data/batch.js';
import { Failure } from '../../data/problems.js';
import type { Schema } from '../../data/types.js';
import { duckTypeOf } from './parameters.js';
import type { TextStorage } from './sql.js';
import { writeVector } from './write-vector.js';

export interface Appender {
  /** Takes the columns by position. An unread column is stored as NULL. */
  append(batch: Batch): void;
  /** Until then, queries may not see the rows. */
  close(): void;
}

export function appenderOf(
  target: DuckDBAppender,
  schema: Schema,
  text: TextStorage,
  explain: (error: unknown) => unknown,
): Appender {
  const capacity = duckdb.vector_size();
  const chunk = DuckDBDataChunk.create(schema.map(({ type }) => duckTypeOf(type, text)));

  function appendChunk(batch: Batch): void {
    chunk.reset();
    schema.forEach(({ name, type }, index) => {
      const column = batch.columns[index];
      const values = column.length === 0 ? new Array<null>(batch.length).fill(null) : column;
      writeVector(duckdb.data_chunk_get_vector(chunk.chunk, index), values, type, text, (row, message) => {
        throw new Failure('bad-value', `${originOf(batch, row)}: column "${name}": ${message}`);
      });
    });
    chunk.rowCount = batch.length;
    target.appendDataChunk(chunk);
  }

  function explaining(act: () => void): void {
    try {
      act();
    } catch (error) {
      throw explain(error);
    }
  }

  return {
    append: (batch) =>
      explaining(() => {
        for (let start = 0; start < batch.length; start += capacity) {
          appendChunk(sliceRows(batch, start, start + capacity));
        }
      }),
    close: () => explaining(() => target.closeSync()),
  };
}
