// The state of a reader with `onlyNew` has a line for each file that it has read, and one for the columns.
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { counted } from '../../core/diagnostics/counts.js';
import { shownUrl } from '../../core/text/urls.js';
import type { ActionDefinition, CheckContext, InputFile, Plan, RunContext } from '../index.js';
import { checkHeaders } from '../action/headers.js';
import { refuseIdleState } from '../action/state-param.js';

type FileSourceParams = {
  readonly path: string;
  readonly onlyNew: boolean;
  readonly state?: string;
  readonly headers?: Record<string, string>;
};
type Columns = Pick<Plan, 'schema' | 'rejects'>;

export async function contentHash(file: InputFile): Promise<string> {
  const hash = createHash('sha256');
  for await (const block of file.open()) hash.update(block);
  return hash.digest('hex');
}

export const linesOf = async (state: CheckContext['state']): Promise<string[]> =>
  (await state.read())?.split('\n') ?? [];

const COLUMNS = 'columns ';

/** The columns hold only for the parameters that gave them. A project may move, and credentials change, so both are left out. */
function prefixFor(params: FileSourceParams): string {
  const text = JSON.stringify({
    ...params,
    path: basename(shownUrl(params.path)),
    state: undefined,
    headers: undefined,
  });
  return `${COLUMNS}${createHash('sha256').update(text).digest('hex')} `;
}

/** The columns of the last run, where its files have all been moved away. */
async function columnsIfEmptied(params: FileSourceParams, context: CheckContext): Promise<Columns | undefined> {
  const prefix = prefixFor(params);
  const line = (await linesOf(context.state)).find((line) => line.startsWith(prefix));
  const options = { mayMatchNothing: true, headers: checkHeaders(params.headers) };
  if (!line || (await context.files.list(params.path, options)).length > 0) return undefined;
  return JSON.parse(line.slice(prefix.length)) as Columns;
}

async function keepColumns(params: FileSourceParams, { schema, rejects }: Columns, run: RunContext): Promise<void> {
  const line = prefixFor(params) + JSON.stringify({ schema, rejects });
  const lines = await linesOf(run.state);
  if (!lines.includes(line))
    await run.state.write([line, ...lines.filter((old) => !old.startsWith(COLUMNS))].join('\n'));
}

/** Completes `onlyNew` for a file reader: the check learns of it, and an emptied folder gives no rows. */
export const withOnlyNew = (reader: ActionDefinition): ActionDefinition => ({
  ...reader,
  describeState: (text) =>
    `the content of ${counted(text.split('\n').filter((line) => !line.startsWith(COLUMNS)).length, 'file')} has been read`,
  async prepare(given, context) {
    const params = given as FileSourceParams;
    if (!params.onlyNew) refuseIdleState(params, 'onlyNew');
    if (!params.onlyNew) return reader.prepare(given, context);
    context.givesOnlyNew('onlyNew');
    const columns = await context.remember('emptied', () => columnsIfEmptied(params, context));
    if (columns) return { kind: 'ordered', ...columns, run: async (run) => run.note('no file matches') };
    const plan = await reader.prepare(given, context);
    if (plan.kind === 'ordered') {
      return { ...plan, run: (run) => keepColumns(params, plan, run).then(() => plan.run(run)) };
    }
    if (plan.kind !== 'partitioned') return plan;
    return {
      ...plan,
      async *partitions(run, surveys) {
        await keepColumns(params, plan, run);
        yield* plan.partitions(run, surveys);
      },
    };
  },
});
