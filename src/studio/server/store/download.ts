import { builtins } from '../../../builtins.js';
import { type Batch, batchOfRows, consecutiveOrigins } from '../../../core/batch/batch.js';
import { encodeRows } from '../../../objects/export/encode.js';
import { LARGEST_PAGE_SIZE } from '../../../objects/read/find.js';
import { findObjects, type Page } from '../../../objects/read/index.js';
import type { Clearance } from '../../../objects/store/clearance.js';
import { withWorkspace } from '../../../objects/store/workspace.js';
import { encodeFile, findFormat } from '../../../sdk/format/use-format.js';
import type { FormatDefinition } from '../../../sdk/index.js';
import { rowModel } from '../../../objects/export/rdf-model.js';
import { DEFAULT_BASE } from '../../../objects/export/formats.js';
import type { Download } from '../../store-protocol.js';
import { requestOf } from './selection.js';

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
      workspace.withStore((session) =>
        findObjects(
          session,
          request.ontology,
          { ...requestOf(session, request), limit: LARGEST_PAGE_SIZE, cursor },
          clearance,
        ),
      );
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
