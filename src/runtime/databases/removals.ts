// The guards of the mode `remove`.
import { readBatchFile } from '../../core/batch/batch-file.js';
import { formatCount } from '../../core/diagnostics/counts.js';
import { findField } from '../../core/diagnostics/names.js';
import { Failure } from '../../core/diagnostics/problems.js';
import { textOf } from '../../core/values/text.js';
import { describeRow, type Load, type Session, type StagedLoad, tableLabel } from '../../sdk/databases.js';
import type { NodeView } from '../services/service.js';

/** The keys were named one by one, so there is no limit but `maxRemoved`. */
export async function refuseManyRemoved(session: Session, { load, table }: StagedLoad, removed: number): Promise<void> {
  const { mode, maxRemoved } = load;
  if (mode !== 'remove' || maxRemoved === undefined || removed === 0) return;
  const stored = async (): Promise<number> =>
    removed + Number((await session.rows(`SELECT count(*) FROM ${table.sqlName}`))[0][0]);
  if (removed <= (typeof maxRemoved === 'number' ? maxRemoved : (parseFloat(maxRemoved) * (await stored())) / 100))
    return;
  throw new Failure(
    'unsafe-remove',
    `node "${load.node}" would remove ${formatCount(removed)} of the ${formatCount(await stored())} rows of ${tableLabel(load)}, and maxRemoved is ${maxRemoved}`,
    { hint: 'check its input; if that is right, allow that many with "maxRemoved"' },
  );
}

async function* keysOf({ file, schema }: Load, indexes: readonly number[]): AsyncGenerator<string[]> {
  const texts = indexes.map((index) => textOf(schema[index].type));
  for await (const { columns, length } of readBatchFile(file, schema)) {
    const keyOf = (row: number): unknown[] =>
      indexes.map((index, at) => (columns[index][row] === null ? null : texts[at](columns[index][row])));
    yield Array.from({ length }, (_, row) => JSON.stringify(keyOf(row)));
  }
}

/** The number of the first row of `other` whose key `removal` has too. */
async function firstShared(removal: Load, other: Load): Promise<{ row: number; key: number[] } | undefined> {
  const key = removal.key.map((at) => findField(other.schema, removal.schema[at].name));
  if (key.includes(-1) || removal.rows === 0 || other.rows === 0) return undefined;
  const removed = new Set<string>();
  for await (const keys of keysOf(removal, removal.key)) for (const one of keys) removed.add(one);
  let before = 0;
  for await (const keys of keysOf(other, key)) {
    const at = keys.findIndex((one) => removed.has(one));
    if (at >= 0) return { row: before + at + 1, key };
    before += keys.length;
  }
  return undefined;
}

/** Takes the writers of one database. A key that one writes and another removes needs an order between the two. */
export async function refuseContestedKeys(writers: readonly { node: NodeView; load: Load }[]): Promise<void> {
  const follows = (node: NodeView, { id }: NodeView): boolean => node.waitsFor.has(id) || node.upstream.has(id);
  for (const removal of writers.filter(({ load }) => load.mode === 'remove')) {
    for (const { node, load } of writers) {
      if (load.mode === 'remove' || tableLabel(load).toLowerCase() !== tableLabel(removal.load).toLowerCase()) continue;
      if (follows(node, removal.node) || follows(removal.node, node)) continue;
      const shared = await firstShared(removal.load, load);
      if (!shared) continue;
      const row = await describeRow(load, shared.row, shared.key);
      throw new Failure(
        'contested-key',
        `node "${node.id}" writes ${row} to ${tableLabel(load)}, and "${removal.node.id}" removes that key`,
        { hint: 'give the node that is to have the last word an "after" that names the other' },
      );
    }
  }
}
