// What must be true of a query and its column for `incremental` to lose no row.
import { checkOverlap, type CursorKind, type IncrementalParams, isOfKind } from '../../../sdk/actions.js';
import type { CursorSql, DatabaseDefinition, ResultColumn } from '../../../sdk/databases.js';
import { type Code, type DataType, formatType, isNumeric, Mistake } from '../../../sdk/index.js';
import { findName, namesOf } from '../../../sdk/values.js';
import { limitIn, nameOf, orderTermsIn, type Word } from '../query-outline.js';

function kindOfType(type: DataType | undefined): CursorKind | undefined {
  if (type?.kind === 'STRING') return 'text';
  if (type?.kind === 'DATE' || type?.kind === 'TIMESTAMP') return 'time';
  return type && isNumeric(type) ? 'number' : undefined;
}

/** `type` is the one that the column is read as. It counts only where the database holds the values as text. */
export function kindOf(stated: ResultColumn, type: DataType | undefined, engine: DatabaseDefinition): CursorKind {
  const refuse = (message: string, hint: string): never => {
    throw new Mistake('type-mismatch', `column "${stated.name}" ${message}`, { param: ['incremental'], hint });
  };
  const [own, read] = [kindOfType(stated.type), kindOfType(type)];
  if (stated.type && !own)
    refuse(`is ${formatType(stated.type)}`, 'name a column of numbers, times or texts that rise');
  if (engine.hasLooseTypes) return (read === 'text' ? own : read) ?? own ?? 'text';
  if (own === 'text' && read !== 'text') {
    refuse(
      `is text to ${engine.name}, which would not order it as ${formatType(type as DataType)}`,
      'convert it in the query',
    );
  }
  return own ?? 'number';
}

/** For a cursor that was set before any run. Where the database has loose types, only its value may tell. */
export function kindOfStart(
  from: string,
  stated: ResultColumn,
  type: DataType | undefined,
  engine: DatabaseDefinition,
): CursorKind {
  const kind = kindOf(stated, type, engine);
  if (!engine.hasLooseTypes || kind !== 'text') return kind;
  if (isOfKind(from, 'time')) return 'time';
  return !type && isOfKind(from, 'number') ? 'number' : kind;
}

export function checkOverlapFits({ overlap }: IncrementalParams, kind: CursorKind, { name, type }: ResultColumn): void {
  checkOverlap(overlap, kind, name);
  if (type?.kind !== 'INT' || typeof overlap !== 'number' || Number.isInteger(overlap)) return;
  throw new Mistake('bad-parameter', `"${name}" holds whole numbers, and so must this`, { param: ['overlap'] });
}

const at = ({ start, text }: Word, message: string, hint: string): Mistake =>
  new Mistake('invalid-query', message, { offset: start, length: text.length, hint });

export function refuseLimit(words: readonly Word[], code: Code): void {
  const limit = limitIn(words);
  if (!limit) return;
  const message = 'with "incremental", the rows that this leaves out would never come';
  code.fail(at(limit, message, 'remove it; to look at a few rows, use finishline preview'));
}

/** The query's ORDER BY, to be said again outside it, where the database would forget it. */
export function outerOrderOf(
  words: readonly Word[],
  columns: readonly ResultColumn[],
  sql: CursorSql,
  code: Code,
): string {
  const terms = (sql.keepsOrder ? [] : orderTermsIn(words)).map((term) => {
    const direction = /^(?:asc|desc)$/i.test(term[term.length - 1].text) ? term[term.length - 1].text : '';
    const [word, ...rest] = direction ? term.slice(0, -1) : term;
    const index = /^\d+$/.test(word.text) ? Number(word.text) - 1 : findName(namesOf(columns), nameOf(word));
    if (rest.length === 0 && index >= 0) return `${sql.quote(columns[index].name)} ${direction}`;
    const message = 'with "incremental", this database can sort only by the columns of the result';
    return code.fail(at(word, message, 'select it under a name, and write that name alone'));
  });
  return terms.length > 0 ? `ORDER BY ${terms.join()}` : '';
}
