import type pg from 'pg';
import { STRING } from '../../../data/types.js';
import { sqlName } from '../../../formats/duckdb/sql.js';
import type { TableName } from '../../../plugin/databases.js';
import type { Table } from '../session.js';
import { dataTypeOf, type ServerType } from './types.js';

/** Gives every value as the server's text. */
export type Ask = (sql: string, values: unknown[]) => Promise<string[][]>;

const TYPE_COLUMNS = `type.typname, element.typname, 'c' IN (type.typtype, element.typtype)
  OR 'record' IN (type.typname, element.typname)`;
const ELEMENT_JOIN = "LEFT JOIN pg_type element ON element.oid = type.typelem AND type.typname LIKE '\\_%'";

const serverTypeOf = ([name, element, isComposite]: string[], modifier: number): ServerType => ({
  name,
  element,
  isComposite: isComposite === 't',
  modifier,
});

export async function typesOf(ask: Ask, fields: readonly pg.FieldDef[]): Promise<ServerType[]> {
  const rows = await ask(
    `SELECT ${TYPE_COLUMNS} FROM unnest($1::oid[]) WITH ORDINALITY field(oid, place)
    JOIN pg_type type USING (oid) ${ELEMENT_JOIN} ORDER BY place`,
    [fields.map(({ dataTypeID }) => dataTypeID)],
  );
  return rows.map((row, index) => serverTypeOf(row, fields[index].dataTypeModifier));
}

/** A name is matched exactly, or else in lower case, as it is when nobody quotes it. */
export async function tableOf(ask: Ask, { schema, name }: TableName): Promise<Table | undefined> {
  const exact = (schema === undefined ? [name] : [schema, name]).map(sqlName).join('.');
  const [[table]] = await ask('SELECT coalesce(to_regclass($1), to_regclass($2))', [exact, exact.toLowerCase()]);
  if (table === null) return undefined;
  // The type is named without its length, and a domain by its base, since a cast would cut text that is too long.
  const columns = await ask(
    `SELECT attname, format_type(type.oid, -1), attnotnull, atthasdef OR attidentity <> '' OR own.typdefault IS NOT NULL,
      greatest(atttypmod, own.typtypmod), ${TYPE_COLUMNS}
    FROM pg_attribute JOIN pg_type own ON own.oid = atttypid
    JOIN pg_type type ON type.oid = coalesce(nullif(own.typbasetype, 0), own.oid) ${ELEMENT_JOIN}
    WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
    [table],
  );
  const referrers = await ask(
    "SELECT conrelid::regclass, confdeltype NOT IN ('a', 'r') FROM pg_constraint WHERE confrelid = $1::regclass",
    [table],
  );
  return {
    sqlName: table,
    columns: columns.map(([name, sqlType, notNull, hasDefault, modifier, ...type]) => ({
      name,
      sqlType,
      type: dataTypeOf(serverTypeOf(type, Number(modifier))) ?? STRING,
      refusesNull: notNull === 't',
      hasDefault: hasDefault === 't',
    })),
    referrers: referrers.map(([child, follows]) => ({ sqlName: child, follows: follows === 't' })),
  };
}
