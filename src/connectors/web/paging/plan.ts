import fs from 'node:fs/promises';
import path from 'node:path';
import {
  declaredLayout,
  type Layout,
  mergeTypes,
  RecordSurvey,
  REJECTED_RECORD,
  rowReaderOf,
} from '../../../sdk/formats.js';
import {
  BATCH_ROWS,
  type CheckContext,
  consecutiveOrigins,
  type DataType,
  type HttpClientOptions,
  type Json,
  type LateContext,
  parseJson,
  type RunContext,
  sift,
  type StreamPlan,
  structOf,
  type StructType,
  withColumns,
} from '../../../sdk/index.js';
import { formatJson } from '../../../sdk/values.js';
import { type Increment, NewRecords } from './new-records.js';
import { pagesOf, type Paging } from './pages.js';
import { sourceOf } from '../urls.js';

type Pages = AsyncIterable<{ readonly records: readonly Json[] }>;

interface Learned {
  readonly layout: Layout;
  /** The pages, if they have all been fetched. */
  readonly saved?: { readonly folder: string; readonly pages: number };
}

const pageFile = (folder: string, index: number): string => path.join(folder, `${index}.json`);

/** A night with few records, or none, keeps the columns that later nodes have had. */
function widened(earlier: Layout, found: RecordSurvey): Layout {
  if (found.isEmpty) return earlier;
  const layout = found.layout();
  if (layout.isWhole || earlier.isWhole) return layout;
  const { fields } = mergeTypes(structOf(earlier.columns), structOf(layout.columns)) as StructType;
  return { ...layout, columns: fields };
}

async function survey(pages: Pages, label: string, context: LateContext, earlier?: Layout): Promise<Learned> {
  const found = new RecordSurvey();
  const saved = { folder: await context.scratch(), pages: 0 };
  for await (const { records } of pages) {
    for (const record of records) found.add(record, label);
    // A preview asks for later pages only if it wants their rows.
    if (context.mode === 'preview' && !found.isEmpty) return { layout: found.layout() };
    await fs.writeFile(pageFile(saved.folder, saved.pages++), formatJson(records));
  }
  if (earlier) return { layout: widened(earlier, found), saved };
  if (found.isEmpty) context.note('there are no records, and so no columns; a "schema" would give them');
  return { layout: found.layout(), saved };
}

async function* savedPages({ folder, pages }: NonNullable<Learned['saved']>): Pages {
  for (let index = 0; index < pages; index++) {
    yield { records: parseJson(await fs.readFile(pageFile(folder, index), 'utf8')) as Json[] };
  }
}

async function* onlyNew(pages: Pages, records: NewRecords, context: RunContext): Pages {
  for await (const page of pages) {
    const fresh = records.newIn(page.records);
    context.count('old', page.records.length - fresh.length);
    yield { records: fresh };
  }
  await records.save();
}

async function emitPages(pages: Pages, layout: Layout, label: string, context: RunContext): Promise<void> {
  const read = rowReaderOf(layout, context.demand.columns);
  const noted = new Set<string>();
  let before = 0;
  for await (const page of pages) {
    context.count('pages', 1);
    for (let start = 0; start < page.records.length; start += BATCH_ROWS) {
      const records = page.records.slice(start, start + BATCH_ROWS);
      const { columns, bad, leftOut } = read(records.length, (index) => records[index]);
      const origins = consecutiveOrigins(label, before + 1, records.length);
      before += records.length;
      for (const [field, count] of leftOut) {
        context.count('leftOut', count);
        if (!noted.has(field)) context.note(`left out the field "${field}", which is not among the columns`);
        noted.add(field);
      }
      const rows = { schema: layout.columns, length: records.length, columns, origins };
      const texts = bad.size > 0 ? records.map(formatJson) : [];
      await context.emit(sift(withColumns(rows, REJECTED_RECORD, [texts]), rows, bad));
    }
  }
}

export async function pagedPlan(
  paging: Paging,
  declared: DataType | undefined,
  options: HttpClientOptions,
  context: CheckContext,
  increment?: Increment,
): Promise<StreamPlan> {
  const label = sourceOf(paging.url.href);
  async function learn(): Promise<Learned> {
    const late = context.defer('its columns are those of the replies; a "schema" would give them now');
    return survey(pagesOf(paging, late.http.client(options)), label, late, increment?.before?.details?.layout);
  }
  const { layout, saved }: Learned = declared
    ? { layout: declaredLayout(declared) }
    : await context.remember('pages', learn);
  if (increment && layout.columns.length > 0) {
    context.column(increment.identity.column, ['incremental'], { schema: layout.columns });
  }
  return {
    kind: 'calls',
    canStopEarly: !saved,
    schema: layout.columns,
    rejects: REJECTED_RECORD,
    source: label,
    trace: 'source',
    run(run) {
      const pages = saved ? savedPages(saved) : pagesOf(paging, run.http.client(options));
      const wanted = increment ? onlyNew(pages, new NewRecords(increment, layout, run), run) : pages;
      return emitPages(wanted, layout, label, run);
    },
  };
}
