import { type Batch, filterRows, takeRows } from '../../../core/batch/batch.js';
import { findField } from '../../../core/diagnostics/names.js';
import { Failure, Mistake } from '../../../core/diagnostics/problems.js';
import type { ExpectedColumns, FileRows, FormatRun, ReadRows } from '../../../core/table/file-rows.js';
import { conformerOf } from '../../ontology/conform.js';
import { objectSchema, type Ontology } from '../../ontology/ontology.js';
import type { WithTrails } from './staged.js';
import type { Staging } from './staging.js';

/** A smaller file is read sooner than DuckDB plans its query. */
const PLAIN_BYTES = 256 * 1024;

type Source = { readonly label: string; readonly size: number };
type BadRecords = NonNullable<ReadRows['rejected']>;

export interface StageFileOptions<File> {
  /** Hands the file to the reader of its format. */
  open(file: File, expected: ExpectedColumns): Promise<FileRows>;
  /** The parameters that `open` reads with, so that `store forget` can read the kept file in the same way. */
  readonly reading?: object;
  readonly run: FormatRun;
  /** Columns that are no property are left out, and not refused. */
  readonly ignoresOthers: boolean;
  /** Gets the bad rows in the file's order, with whatever columns they have. */
  reject(bad: BadRecords): Promise<void>;
  note(text: string): void;
  readonly withTrails?: WithTrails;
  /** Hears of the properties for which the file has no column. */
  readonly onAbsent?: (properties: readonly string[]) => void;
}

/** The lists differ in their columns, so they are merged row by row. */
function inLineOrder(lists: readonly BadRecords[]): BadRecords[] {
  if (lists.length < 2) return [...lists];
  const single = lists.flatMap(({ rows, errors }) =>
    errors.map((error, row) => ({ rows: takeRows(rows, [row]), errors: [error] })),
  );
  return single.sort((left, right) => left.rows.origins.lines[0] - right.rows.origins.lines[0]);
}

async function stageRows(
  staging: Staging,
  source: Source,
  ontology: Ontology,
  file: FileRows,
  options: Omit<StageFileOptions<Source>, 'open'>,
): Promise<void> {
  const conform = conformerOf(file.schema, ontology, { subject: source.label, ignoresOthers: options.ignoresOthers });
  const absent = ontology.properties.filter(({ name }) => findField(file.schema, name) < 0).map(({ name }) => name);
  if (absent.length > 0) {
    options.note(`no column for ${absent.join(', ')} of ${ontology.name}`);
    options.onAbsent?.(absent);
  }
  const plainCsv = source.size >= PLAIN_BYTES ? file.plainCsv : undefined;
  if (plainCsv && (await staging.appendPlain(plainCsv, ontology, options.withTrails))) return;
  async function* objects(): AsyncGenerator<Batch> {
    for await (const { out, rejected, leftOut } of file.read(options.run)) {
      const [field] = options.ignoresOthers ? [] : (leftOut?.keys() ?? []);
      if (field !== undefined) {
        throw new Failure(
          'unknown-property',
          `${source.label} has a field "${field}", which ${ontology.name} has not`,
          {
            hint: 'add it to the type of the property, or leave it out with "otherColumns": "ignore"',
          },
        );
      }
      if (!out) {
        if (rejected) await options.reject(rejected);
        continue;
      }
      const bad = new Map<number, string>();
      const conformed = conform(out, bad);
      const rows = [...bad.keys()].sort((left, right) => left - right);
      const invalid =
        rows.length > 0 ? [{ rows: takeRows(out, rows), errors: rows.map((row) => bad.get(row) as string) }] : [];
      for (const records of inLineOrder([...(rejected ? [rejected] : []), ...invalid])) await options.reject(records);
      const valid = bad.size > 0 ? filterRows(conformed, (row) => !bad.has(row)) : conformed;
      yield options.withTrails?.(valid) ?? valid;
    }
  }
  return staging.append(objects());
}

/** Validates a file against `ontology`, and stages its good rows. */
export async function stageFile<File extends Source>(
  staging: Staging,
  source: File,
  ontology: Ontology,
  options: StageFileOptions<File>,
): Promise<void> {
  const required = ontology.properties.filter(({ required }) => required).map(({ name }) => name);
  try {
    const file = await options.open(source, { schema: objectSchema(ontology), required });
    await stageRows(staging, source, ontology, file, options);
  } catch (error) {
    // The file is data, so what is wrong with it is no mistake in the graph.
    if (!(error instanceof Mistake)) throw error;
    const reason = error.code === 'unknown-column' ? `, which ${ontology.name} requires` : '';
    throw new Failure(error.code, error.message + reason, { hint: error.details.hint });
  }
}
