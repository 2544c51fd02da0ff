import {
  type DatabaseDefinition,
  type Load,
  matchesByKey,
  storingConversion,
  type TableColumn,
  type TableName,
} from '../../sdk/databases.js';
import { caseClash } from '../../sdk/engine.js';
import { type CheckContext, type Field, formatType, Mistake, type Schema, STRING } from '../../sdk/index.js';
import { type Conversion, findName, nameHint, namesOf, unchanged } from '../../sdk/values.js';

/** An input column as it goes into the table. */
export interface Destination extends Field {
  readonly convert: Conversion;
  readonly refusesNull: boolean;
}

const atTable = (code: string, message: string, hint?: string): Mistake =>
  new Mistake(code, message, { param: ['table'], hint });

export function tableNameOf(table: string, schema: string | undefined, engine: DatabaseDefinition): TableName {
  if (!engine.hasSchemas && schema !== undefined) {
    throw new Mistake('invalid-parameter', `${engine.name} has no schemas`, { param: ['schema'], atKey: true });
  }
  const parts = !engine.hasSchemas || schema !== undefined ? null : /^([^.]+)\.([^.]+)$/.exec(table);
  return parts ? { schema: parts[1], name: parts[2] } : { schema, name: table };
}

export function checkNames({ schema, name }: TableName, engine: DatabaseDefinition, fields: Schema): void {
  const columns = namesOf(fields);
  if (columns.length === 0)
    throw atTable('no-columns', 'the input has no columns to write', 'declare them in its reader');
  const clash = caseClash(columns);
  if (clash) {
    const message = `a database takes "${clash[0]}" and "${clash[1]}" for one column`;
    throw atTable('duplicate-column', message, 'rename one of them first');
  }
  for (const text of [schema ?? name, name, ...columns]) {
    if (Buffer.byteLength(text) > (engine.longestNameBytes ?? Infinity))
      throw atTable('invalid-name', `${engine.name} would cut "${text}" to ${engine.longestNameBytes} bytes`);
    if (text === '' || text.includes('\0'))
      throw atTable('invalid-name', `${JSON.stringify(text)} cannot be a name in SQL`);
  }
}

/** Another node that may create it leaves the question to the finish line. */
export function refuseMissingTable({ name }: TableName, context: CheckContext): void {
  const mayCreate = ({ table, mode }: Readonly<Record<string, unknown>>): boolean =>
    mode !== 'remove' && `.${String(table)}`.toLowerCase().endsWith(`.${name.toLowerCase()}`);
  if (context.nodesAlike().some(mayCreate)) return;
  throw atTable('missing-table', `there is no table "${name}" to remove rows from`, 'spell it as the database has it');
}

/** Matches the columns that are written to those of a table, by name. */
export function destinationsOf(
  fields: Schema,
  existing: readonly TableColumn[] | undefined,
  { table, mode, newColumns }: { readonly table: string; readonly mode: Load['mode']; readonly newColumns: string },
  context: CheckContext,
): Destination[] {
  const names = existing?.map(({ name }) => name) ?? [];
  const isKnown = ({ name }: Field): boolean => findName(names, name) >= 0;
  // An input that has nothing in common with the table was meant for another.
  const mayAdd = newColumns === 'add' && fields.some(isKnown);
  const destinations = fields.map((field): Destination => {
    const own = field.type.kind === 'NULL' ? STRING : field.type;
    const column = existing?.[findName(names, field.name)];
    if (existing && !column && !mayAdd) {
      const advice = mode !== 'remove' && newColumns !== 'add' ? '; to add it, set "newColumns": "add"' : '';
      const hint = nameHint(field.name, names, 'columns') + advice;
      context.report(atTable('unknown-column', `table "${table}" has no column "${field.name}"`, hint));
    }
    const { name = field.name, type = own, refusesNull = false } = column ?? {};
    const convert = storingConversion(field.type, type);
    if (!convert) {
      const message = `column "${name}" is ${formatType(field.type)} here, and ${column?.sqlType} in table "${table}"`;
      context.report(atTable('type-mismatch', message, 'convert it in a Calculator first'));
    }
    return { name, type, convert: convert ?? unchanged, refusesNull };
  });
  for (const { name, refusesNull, hasDefault } of existing ?? []) {
    if (matchesByKey({ mode }) || !refusesNull || hasDefault || namesOf(destinations).includes(name)) continue;
    context.report(atTable('missing-column', `table "${table}" needs a column "${name}", which the input lacks`));
  }
  return destinations;
}
