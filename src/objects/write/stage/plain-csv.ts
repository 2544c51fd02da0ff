import { createReadStream } from 'node:fs';
import { BATCH_ROWS, consecutiveOrigins } from '../../../core/batch/batch.js';
import { Failure } from '../../../core/diagnostics/problems.js';
import type { PlainCsv } from '../../../core/table/file-rows.js';
import { STRING } from '../../../core/values/types.js';
import { type Connection, sqlText } from '../../../engine/index.js';
import { MARKING_COLUMN, type Ontology, type Property } from '../../ontology/ontology.js';
import { nullSql } from '../../store/hierarchy.js';
import { textCells } from './flat-part.js';
import { type Cells, ParquetFile } from './parquet-file.js';
import { plainCellOf, plainRulesOf } from './plain-cells.js';
import { copyToParquet, parquetSql, pathSql, type Staged, type WithTrails } from './staged.js';

// The quick way in for a CSV file with nothing unusual in it: DuckDB reads and validates it. At any doubt it gives up,
// and the file goes through the reader and the validator, which are the authority.

const BLOCK_BYTES = 1024 * 1024;
const marking: Property = { name: MARKING_COLUMN, type: STRING, pattern: '^[A-Za-z0-9_-]+$' };

/** The number of lines, if each is one record of RFC 4180. DuckDB would also take spaces around quotes. */
async function countPlainLines(file: string, delimiter: string): Promise<number | undefined> {
  const cell = `(?:"[^"\\r\\n\\0]*(?:""[^"\\r\\n\\0]*)*"|[^"\\r\\n\\0${delimiter}]*)`;
  const record = new RegExp(`${cell}(?:[${delimiter}]${cell})*\\r?\\n`, 'y');
  let lines = 0;
  let rest: string | undefined;
  const takes = (text: string): boolean => {
    const end = text.lastIndexOf('\n') + 1;
    for (record.lastIndex = 0; record.lastIndex < end; lines++) if (!record.test(text)) return false;
    rest = text.slice(end);
    return rest.length < BLOCK_BYTES;
  };
  for await (const block of createReadStream(file, { encoding: 'latin1', highWaterMark: BLOCK_BYTES })) {
    if (!takes(rest === undefined ? (block as string).replace(/^\xEF\xBB\xBF/, '') : rest + block)) return undefined;
  }
  return !rest || takes(`${rest}\n`) ? lines : undefined;
}

function querySql(ontology: Ontology, { location, schema, conventions, delimiter }: PlainCsv): string | undefined {
  const values: string[] = [];
  const conditions: string[] = [];
  for (const [index, property] of [...ontology.properties, marking].entries()) {
    const value = property === marking ? 'marking' : `p${index}`;
    const column = schema.findIndex(({ name }) => name === property.name);
    const cell = column < 0 ? nullSql(STRING) : `c${column}`;
    const convention = conventions[column] ?? (delimiter === ',' ? '.' : null);
    const absent = { value: nullSql(property.type), isPlain: 'true' };
    const plain = column < 0 ? absent : plainCellOf(property.type, cell, value, convention);
    const rules = column < 0 ? 'true' : plainRulesOf(property, value);
    if (!plain || !rules) return undefined;
    values.push(`${plain.value} AS ${value}`);
    conditions.push(`CASE WHEN ${cell} IS NULL THEN ${!property.required} ELSE ${plain.isPlain} AND ${rules} END`);
    // A row of nothing but spaces is skipped, and would show by its key.
    if (property.name === ontology.key[0]) conditions.push(`regexp_matches(${cell}, '[!-~\\pL]')`);
  }
  const columns = schema.map((_, index) => `'c${index}': 'VARCHAR'`);
  const cells = `read_csv(${pathSql(location)}, auto_detect = false, header = true, delim = ${sqlText(delimiter)},
    quote = '"', escape = '"', strict_mode = true, compression = 'none', hive_partitioning = false,
    columns = {${columns.join(', ')}})`;
  return `SELECT COLUMNS('^(p[0-9]+|marking)$') FROM (SELECT *, ${values.join(', ')} FROM ${cells})
    WHERE CASE WHEN ${conditions.join(' AND ')} THEN true ELSE error('not plain') END`;
}

const FIRST_LINE = 2;

/** Writes a Parquet file with the trail of each of so many rows. */
async function writeTrails(label: string, rows: number, path: string, withTrails: WithTrails): Promise<void> {
  const file = new ParquetFile(path, ['TEXT']);
  for (let first = 0; first < rows; first += BATCH_ROWS) {
    const length = Math.min(BATCH_ROWS, rows - first);
    const origins = consecutiveOrigins(label, FIRST_LINE + first, length);
    const { trails = '' } = withTrails({ schema: [], length, columns: [], origins }).origins;
    // JSON spells half a character as an escape, so a trail is always fit for bytes.
    await file.append([textCells(trails) as Cells], length);
  }
  await file.close();
}

/** Undefined where the file is not plain UTF-8 with nothing but valid rows. */
export async function stagePlainCsv(
  database: Connection,
  ontology: Ontology,
  csv: PlainCsv,
  newFile: () => string,
  withTrails?: WithTrails,
): Promise<Staged | undefined> {
  const query = /^[,;|\t]$/.test(csv.delimiter) ? querySql(ontology, csv) : undefined;
  if (query === undefined) return undefined;
  const file = newFile();
  const giveUp = (error: unknown): undefined => {
    if (!(error instanceof Failure || error instanceof RangeError)) throw error;
    return undefined;
  };
  const [rows, lines, isData] = await Promise.all([
    copyToParquet(database, query, file).catch(giveUp),
    countPlainLines(csv.location, csv.delimiter).catch(giveUp),
    csv.isAllData().catch(giveUp),
  ]);
  if (rows === undefined || lines !== rows + 1 || !isData) return undefined;
  const origin = `${sqlText(csv.label)} AS file, file_row_number + ${FIRST_LINE} AS line`;
  const plain = `(SELECT *, ${origin}, '' AS trail, file_row_number AS ordinal FROM ${parquetSql(file)})`;
  if (!withTrails || rows === 0) return { rows, sql: plain };
  const trails = newFile();
  await writeTrails(csv.label, rows, trails, withTrails);
  return {
    rows,
    sql: `(SELECT plain.* REPLACE (c0 AS trail) FROM ${plain} plain POSITIONAL JOIN ${parquetSql(trails)})`,
  };
}
