// Each attempt costs DuckDB a whole transaction, but its constraints are simple enough to be put as one query.
import { columnsOf, type Session, type StagedLoad } from '../../../sdk/databases.js';
import { sqlName, sqlText } from '../../../sdk/engine.js';

type Constraint = [kind: string, names: string[], check: string, schema: string, parent: string, parentNames: string[]];

const NUMBER = '_finishline_row';

/** Fills a table with the numbers of the staged rows that look as if they break a constraint, and gives its name. */
export async function findSuspects(session: Session, target: StagedLoad): Promise<string> {
  const { load, table, staged } = target;
  const columns = columnsOf(target);
  const constraints = (await session.rows(`
    SELECT constraint_type, constraint_column_names, expression, schema_name, referenced_table, referenced_column_names
    FROM duckdb_constraints()
    WHERE list_transform([database_name, schema_name, table_name], lambda name: '"' || replace(name, '"', '""') || '"')
      .array_to_string('.') = ${sqlText(table.sqlName)}`)) as Constraint[];
  const key = load.mode === 'upsert' ? load.key.map((at) => columns[at].name) : [];

  const tests = constraints.flatMap(([kind, names, check, schema, parent, parentNames]) => {
    if (load.mode === 'remove' || !names.every((name) => columns.some((column) => column.name === name))) return [];
    const isIn = (other: string, theirs: readonly string[]): string =>
      `EXISTS (FROM ${other} o WHERE ${names.map((name, at) => `o.${sqlName(theirs[at])} = s.${sqlName(name)}`).join(' AND ')})`;
    const isWhole = names.map((name) => `s.${sqlName(name)} IS NOT NULL`).join(' AND ');
    if (kind === 'CHECK') return [`NOT TRY(${check})`];
    if (kind === 'FOREIGN KEY')
      return [`${isWhole} AND NOT ${isIn(`${sqlName(schema)}.${sqlName(parent)}`, parentNames)}`];
    if (kind === 'NOT NULL' || (key.length > 0 && key.every((name) => names.includes(name)))) return [];
    const isRepeated = `row_number() OVER (PARTITION BY ${names.map(sqlName).join()} ORDER BY ${NUMBER}) > 1`;
    return [`${isWhole} AND (${isRepeated} OR ${isIn(table.sqlName, names)})`];
  });

  const casts = columns.map(({ sqlType }, at) => `TRY_CAST(c${at} AS ${sqlType})`);
  const rows = `SELECT n AS ${NUMBER}, ${casts.map((cast, at) => `${cast} AS ${sqlName(columns[at].name)}`).join()} FROM ${staged}`;
  await session.run(`CREATE TEMP TABLE ${staged}_suspects AS
    SELECT n FROM ${staged} WHERE ${casts.map((cast, at) => `c${at} IS NOT NULL AND ${cast} IS NULL`).join(' OR ')}
    UNION SELECT ${NUMBER} FROM (SELECT ${NUMBER}, ${['false', ...tests].join(' OR ')} AS is_suspect FROM (${rows}) s)
    WHERE is_suspect`);
  return `${staged}_suspects`;
}
