import { asText, type DecodedRows, type Projection } from '../../formats/table/decode-rows.js';
import { mergeTables } from '../../formats/table/merge.js';
import type { Table } from '../../formats/table/survey.js';
import {
  type CheckContext,
  type Demand,
  type InputFile,
  type Outcome,
  type Schema,
  STRING,
} from '../../plugin/index.js';
import { type FileSource, type FileSourceParams, prepareFileSource } from './file-source.js';

/** Files that each hold a table, read as one. */
export interface TableSource<Layout> extends Pick<FileSource<unknown>, 'size' | 'files'> {
  readonly tables: readonly Layout[];
  readonly shape: { readonly schema: Schema; readonly rejects: Schema; readonly source: string };
  projection(index: number, demand: Demand): Projection;
  outcome(rows: DecodedRows, index: number): Outcome;
}

export async function prepareTableSource<Layout extends Table>(
  params: FileSourceParams & { readonly allowMissingColumns: boolean },
  context: CheckContext,
  inspect: (file: InputFile) => Promise<Layout>,
): Promise<TableSource<Layout>> {
  const source = await prepareFileSource(params, context, async (files) => {
    const tables: Layout[] = [];
    for (const file of files) tables.push(await inspect(file));
    return tables;
  });
  const merged = mergeTables(source.fact, params.allowMissingColumns);
  const columns = merged.schema.map((field) => (field.type.kind === 'NULL' ? { ...field, type: STRING } : field));
  const schema = source.schema(columns);
  const rejects = asText(schema);
  return {
    tables: source.fact,
    size: source.size,
    files: source.files,
    shape: { schema, rejects, source: source.labels.length === 1 ? source.labels[0] : params.path },
    projection: (index, demand) => ({ schema: columns, sources: merged.sources[index], wanted: demand.columns }),
    outcome: ({ out, rejected, counts }, index) => ({
      out: source.label(out, index, schema),
      rejected: rejected && { ...rejected, rows: source.label(rejected.rows, index, rejects) },
      counts,
    }),
  };
}
