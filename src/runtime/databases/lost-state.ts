import { readBatchFile } from '../../core/batch/batch-file.js';
import { type Batch, withColumns } from '../../core/batch/batch.js';
import { findName, namesOf } from '../../core/diagnostics/names.js';
import { Failure } from '../../core/diagnostics/problems.js';
import { rowsToJson } from '../../core/json/rows.js';
import type { Value } from '../../core/values/values.js';
import { type Database, type Load, type OpenOptions, plainQuery, tableLabel } from '../../sdk/databases.js';
import { refuseRowsHeldAlready } from '../commit/lost-state.js';
import { withSession } from './drivers.js';
import { readQuery } from './read.js';
import { isMissing } from './step.js';

const unobserved = { onCells() {}, onSources: () => Promise.resolve() };

const withoutEndZeros = (text: Value): Value => (text as string | null)?.replace(/(\.\d*[1-9])0+$|\.0+$/, '$1') ?? null;

/** `source` is the node without a state whose rows the load appends. */
export async function refuseTableRowsHeldAlready(
  database: Database,
  load: Load,
  source: string,
  options: OpenOptions,
): Promise<void> {
  if (await isMissing(database)) return;
  const [table, dialect] = await withSession(
    database,
    options,
    async (session) => [await session.table(load.table), session.dialect] as const,
  );
  const known = namesOf(table?.columns ?? []);
  // A database may spell JSON in its own way.
  const compared = load.schema.filter(({ name, type }) => type.kind !== 'JSON' && findName(known, name) >= 0);
  if (!table || compared.length === 0) return;
  const query = plainQuery(
    `SELECT ${compared.map(({ name }) => dialect.quote(name)).join(', ')} FROM ${table.sqlName}`,
  );
  const comparedOf = (batch: Batch): Batch =>
    withColumns(
      batch,
      compared,
      compared.map((field) => batch.columns[load.schema.indexOf(field)]),
    );

  // A column that takes any number of decimals is loaded as text, and each run may write more or fewer zeros.
  const isNumberAsText = compared.map(
    (field) => field.type.kind === 'STRING' && load.inputTypes?.[load.schema.indexOf(field)].kind === 'DECIMAL',
  );
  const textsOf = (batch: Batch): string[] => {
    const columns = batch.columns.map((column, at) => (isNumberAsText[at] ? column.map(withoutEndZeros) : column));
    return rowsToJson(withColumns(batch, compared, columns));
  };

  async function* added(): AsyncGenerator<string> {
    for await (const batch of readBatchFile(load.file, load.schema)) yield* textsOf(comparedOf(batch));
  }

  async function* held(): AsyncGenerator<string> {
    try {
      for await (const { out } of readQuery(database, query, compared, options, unobserved))
        if (out) yield* textsOf(out);
    } catch (error) {
      // A user who may only insert learns nothing here. The load itself finds whatever else is wrong.
      if (!(error instanceof Failure)) throw error;
    }
  }

  await refuseRowsHeldAlready({ writer: load.node, source, target: tableLabel(load), added: added(), held: held() });
}
