import { builtins } from '../../../builtins.js';
import { type Batch, batchOfRows, consecutiveOrigins } from '../../../core/batch/batch.js';
import { encodeRows } from '../../../objects/export/encode.js';
import { type Page, pageOf } from '../../../objects/read/find.js';
import { viewOf } from '../../../objects/read/view.js';
import type { Clearance } from '../../../objects/store/clearance.js';
import { withWorkspace } from '../../../objects/store/workspace.js';
import { encodeFile, findFormat } from '../../../sdk/format/use-format.js';
import type { FormatDefinition } from '../../../sdk/index.js';
import { rowModel } from '../../../objects/export/rdf-model.js';
import { DEFAULT_BASE } from '../../../objects/export/formats.js';
import type { Download } from '../../store-protocol.js';
import { requestOf } from './selection.js';

/** Each page searches all objects, so small ones would take quadratic time. */
const PAGE_SIZE = 25_000;

interface Setting {
  readonly home: string;
  readonly clearance: Clearance;
  readonly signal: AbortSignal;
}

/**
 * Gives `write` the file's pieces. The store is held for one page at a time, so a slow download holds up no run, and all
 * pages show it as it was at the first.
 */
export function download(
  request: Download,
  { home, clearance, signal }: Setting,
  write: (piece: string | Uint8Array) => Promise<unknown>,
): Promise<void> {
  return withWorkspace(home, signal, async (workspace) => {
    const pageAt = (cursor?: string): Promise<Page> =>
      workspace.withStore(async (session) => {
        const view = await viewOf(session, request.ontology, clearance);
        return pageOf(session, view, { ...requestOf(session, request), cursor }, { limit: PAGE_SIZE });
      });
    const first = await pageAt();
    const { schema } = first;
    async function* batches(): AsyncGenerator<Batch> {
      for (let page: Page | undefined = first; page; page = page.next === null ? undefined : await pageAt(page.next)) {
        const rows = page.objects.map(({ values }) => values);
        if (rows.length > 0) yield batchOfRows(schema, rows, consecutiveOrigins('objects', 1, rows.length));
      }
    }
    const run = { node: 'download', signal, scratch: async () => workspace.folder };
    const pieces = encodeRows(
      { schema, batches: batches(), model: () => rowModel(schema, DEFAULT_BASE) },
      {
        format: request.format,
        encodeFile: (name, rows) =>
          encodeFile(findFormat(builtins().formats, name) as FormatDefinition, schema, rows, run),
      },
    );
    for await (const piece of pieces) await write(piece);
  });
}
