import type { DecodedRows, Projection } from '../../core/table/decode-rows.js';
import { mergeTables, refuseMixedUnits } from '../../core/table/merge.js';
import type { Table } from '../../core/table/survey.js';
import type { Demand, InputFile, Schema } from '../index.js';
import type { ReadContext } from './define-format.js';
import { SAMPLED_FILES, UndeclaredColumns } from './undeclared-columns.js';

/** The tables of some files, read as one. */
export interface TableSource<Layout> {
  readonly tables: readonly Layout[];
  /** For each file, the places of its tables in `tables`. */
  readonly places: readonly (readonly number[])[];
  readonly schema: Schema;
  projection(index: number, demand: Demand): Projection;
}

export interface TableFormat<Layout> {
  inspect(file: InputFile): Promise<Layout | Layout[]>;
  /** With the schema `layout.schema`. Only the first batch is taken. */
  rows(file: InputFile, layout: Layout): AsyncIterable<DecodedRows>;
}

export async function prepareTableSource<Layout extends Table>(
  params: { readonly allowMissingColumns: boolean },
  context: ReadContext,
  format: TableFormat<Layout>,
): Promise<TableSource<Layout>> {
  const { tables, places, sources, schema } = await context.inspect(async (files) => {
    const tables: Layout[] = [];
    const places: number[][] = [];
    const undeclared = new UndeclaredColumns(context.expected?.schema ?? context.columns);
    for (const file of files) {
      const found = [await format.inspect(file)].flat() as Layout[];
      places.push(found.map((_, at) => tables.length + at));
      for (const table of found) {
        if (tables.push(table) <= SAMPLED_FILES) await undeclared.sample(table.schema, format.rows(file, table));
      }
    }
    const { schema, sources } = mergeTables(tables, params.allowMissingColumns);
    refuseMixedUnits(tables, { schema, sources });
    return { tables, places, sources, schema: undeclared.mark(schema) };
  });
  return {
    tables,
    places,
    schema,
    projection: (index, { columns }) => ({ schema, sources: sources[index], wanted: columns }),
  };
}
