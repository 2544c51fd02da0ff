import { builtins } from '../../builtins.js';
import { formatCount } from '../../core/diagnostics/counts.js';
import { type Batch, sliceRows } from '../../core/batch/batch.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import { formatBatches } from '../../core/text/terminal-table.js';
import { objectSchema, requireStored } from '../../objects/ontology/ontology.js';
import { encodeRows, type ExportedRows } from '../../objects/export/encode.js';
import type { DefinitionFormat, RowFormat } from '../../objects/export/formats.js';
import { jsonSchemaOf } from '../../objects/export/json-schema.js';
import { objectModel, rowModel } from '../../objects/export/rdf-model.js';
import { type Workspace, readStore, withWorkspace } from '../../objects/store/workspace.js';
import { selectAsOf } from '../../objects/read/objects.js';
import { type QueryResult, withQuery } from '../../objects/read/query.js';
import { classifiedBatches, takeSnapshot } from '../../objects/read/snapshot.js';
import { encodeFile, findFormat } from '../../sdk/format/use-format.js';
import type { FormatDefinition } from '../../sdk/index.js';
import { deliver, printLines, sayWithheld, type StoreFlags } from './output.js';

const TABLE_ROWS = 1000;

interface Flags<Format> extends StoreFlags {
  readonly format: Format;
  readonly asOf?: string;
  readonly geometry?: string;
  readonly base: string;
}

function writeRows(rows: ExportedRows, { folder }: Workspace, flags: Flags<RowFormat>): Promise<void> {
  if (flags.format === 'parquet' && flags.output === undefined && process.stdout.isTTY) {
    throw new Mistake('usage', 'Parquet is not for a terminal', { hint: 'name a file with --output' });
  }
  if (flags.format === 'geojson' && !rows.schema.some(({ type }) => type.kind === 'GEOPOINT')) {
    console.error('There is no GEOPOINT here, so the features have no geometry.');
  }
  const run = { node: 'export', signal: flags.signal, scratch: async () => folder };
  const encode = (name: string, batches: AsyncIterable<Batch>): AsyncIterable<string | Uint8Array> =>
    encodeFile(findFormat(builtins().formats, name) as FormatDefinition, rows.schema, batches, run);
  return deliver(encodeRows(rows, { ...flags, encodeFile: encode }), flags);
}

async function exportDefinition(name: string, flags: Flags<DefinitionFormat>): Promise<void> {
  if (flags.asOf !== undefined)
    throw new Mistake('usage', '--as-of is for objects; a definition is exported as it is today');
  const { ontologies } = await readStore(flags.home, async ({ catalog }) => catalog, flags.signal);
  const ontology = requireStored(ontologies, name);
  if (flags.format === 'json-schema') return deliver([jsonSchemaOf(ontology, ontologies)], flags);
  const { shaclOf } = await import('../../objects/export/shacl.js');
  return deliver([shaclOf(ontology, ontologies, flags.base)], flags);
}

export function exportOntology(name: string, flags: Flags<RowFormat | DefinitionFormat>): Promise<void> {
  const { format, home, signal, clearance, asOf, base } = flags;
  if (format === 'shacl' || format === 'json-schema') return exportDefinition(name, { ...flags, format });
  return withWorkspace(home, signal, async (workspace) => {
    const snapshot = await workspace.withStore(async (session) =>
      takeSnapshot(session, await selectAsOf(session, name, clearance, asOf), 'snapshot'),
    );
    const { ontology, ontologies, withheld } = snapshot;
    const batches = classifiedBatches(workspace.database, snapshot);
    sayWithheld(withheld, 'object', ontology.name);
    await writeRows(
      { schema: objectSchema(ontology), batches, model: () => objectModel(ontology, ontologies, base) },
      workspace,
      { ...flags, format },
    );
  });
}

async function printTable({ schema, batches }: QueryResult, flags: StoreFlags): Promise<void> {
  const shown: Batch[] = [];
  let rows = 0;
  for await (const batch of batches) {
    if (rows < TABLE_ROWS) shown.push(sliceRows(batch, 0, TABLE_ROWS - rows));
    rows += batch.length;
  }
  await printLines([formatBatches(schema, shown)], flags);
  if (rows > TABLE_ROWS)
    console.error(
      `These are the first ${formatCount(TABLE_ROWS)} of ${formatCount(rows)} rows; --format csv gives all.`,
    );
}

export function query(sql: string, flags: Flags<RowFormat | 'table'>): Promise<void> {
  const { format, home, signal, base } = flags;
  return withWorkspace(home, signal, (workspace) =>
    withQuery(workspace, sql, flags, (result) => {
      for (const [name, count] of result.withheld) sayWithheld(count, 'object', name);
      if (format === 'table') return printTable(result, flags);
      return writeRows({ ...result, model: () => rowModel(result.schema, base) }, workspace, { ...flags, format });
    }),
  );
}
