import path from 'node:path';
import type { Command } from 'commander';
import { builtins } from '../../builtins.js';
import { counted } from '../../core/diagnostics/counts.js';
import { nameHint } from '../../core/diagnostics/names.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import { statIfPresent } from '../../core/disk/operations.js';
import { formatTable, printable } from '../../core/text/terminal-table.js';
import { findAction } from '../../graph/registry.js';
import { loadGraph } from '../../index.js';
import { realPathOf } from '../../runtime/files/paths.js';
import { editState, type KeptState, placeIn, statesIn } from '../../runtime/files/state-edits.js';
import type { Place } from '../../runtime/files/state-files.js';
import { type Cursor, formatCursor, isCursor, parseCursor, rewound } from '../../sdk/cursor/cursor.js';
import { homeOption, resolveHome, variableOption } from '../options.js';

interface Flags {
  readonly home?: string;
  readonly json?: boolean;
  readonly from?: string;
  readonly var?: Record<string, string>;
}

const WHICH = "a graph file, a node's id, GRAPH#NODE, or a name that `state` gives";

function describe({ text, action = '' }: KeptState): string {
  if (text === '') return 'reset: the next run starts afresh';
  return findAction(builtins(), action)?.describeState?.(text) ?? counted(Buffer.byteLength(text), 'byte');
}

function partsOf(which: string): { readonly file: string; readonly id?: string } {
  const [, file, id] = /^(.*?)(?:#([^#]*))?$/s.exec(which) as RegExpExecArray;
  return { file, id };
}

const statesOf = async (flags: Flags): Promise<KeptState[]> =>
  statesIn(resolveHome(flags), await realPathOf(process.cwd()));

async function fitting(all: readonly KeptState[], which: string): Promise<KeptState[]> {
  const { file, id } = partsOf(which);
  const wanted = await realPathOf(path.resolve(file));
  const named = all.filter(({ name }) => name === which);
  if (named.length > 0) return named;
  return all.filter(({ graph, node }) => node === which || (graph === wanted && node === (id ?? node)));
}

async function find(flags: Flags, which?: string): Promise<KeptState[]> {
  const all = await statesOf(flags);
  const found = which === undefined ? all : await fitting(all, which);
  if (which === undefined || found.length > 0) return found;
  const names = all.map(({ name }) => name);
  throw new Mistake('unknown-state', `${resolveHome(flags)} keeps nothing for "${which}"`, {
    hint:
      flags.from === undefined
        ? nameHint(which, names, 'states')
        : 'to start a cursor, name its graph file or GRAPH#NODE',
  });
}

async function show(which: string | undefined, flags: Flags): Promise<void> {
  const states = await find(flags, which);
  if (flags.json) {
    const entries = states.map((state) => {
      const { name, graph, node, action, text } = state;
      const { column, from, last }: Partial<Cursor> = isCursor(text) ? parseCursor(text) : {};
      return { name, graph, node, action, keeps: describe(state), column, from, last };
    });
    return console.log(JSON.stringify(entries, null, 2));
  }
  if (states.length === 0) return console.error(`${resolveHome(flags)} keeps no state.`);
  const rows = states.map((state) => [state.name, state.action ?? '', describe(state)]);
  console.log(formatTable(['state', 'action', 'keeps'], rows, [false, false, false]));
}

/** One at a time, since what is reset cannot be had back. */
async function findOne(flags: Flags, which: string): Promise<KeptState> {
  const [state, ...others] = await find(flags, which);
  if (others.length === 0) return state;
  throw new Mistake('unsure-state', `"${which}" fits ${others.length + 1} states`, {
    hint: `name one of them: ${[state, ...others].map(({ name }) => name).join(', ')}`,
  });
}

async function change(place: Place, flags: Flags, edit: (text: string) => string): Promise<void> {
  await editState(resolveHome(flags), place, edit);
  const [changed] = (await statesOf(flags)).filter(({ file, key }) => file === place.file && key === place.key);
  console.error(printable(`${changed.name}: ${describe(changed)}`));
}

/** The node with `incremental`, whether or not it has run. */
async function readerIn(file: string, id: string | undefined, flags: Flags): Promise<{ place: Place; column: string }> {
  const graph = await loadGraph(file, { variables: flags.var, missingSecret: '' });
  const readers = graph.nodes.filter((node) => node.params.incremental !== undefined && node.id === (id ?? node.id));
  const mistake = graph.diagnostics.find(({ severity }) => severity === 'error');
  const { incremental, state } = readers.at(0)?.params ?? {};
  // The name of a state may rest on a variable.
  if (mistake && (graph.nodes.length === 0 || state !== undefined)) {
    throw new Mistake(mistake.code, mistake.message, { hint: mistake.hint });
  }
  if (readers.length !== 1) {
    const ids = readers.map((node) => `${file}#${node.id}`).join(', ');
    const message = `${file} has ${counted(readers.length, 'node')}${id ? ` "${id}"` : ''} with "incremental"`;
    throw new Mistake('unsure-state', message, { hint: ids ? `name one of them: ${ids}` : undefined });
  }
  const place = String(state).includes('#')
    ? await findOne(flags, path.join(path.dirname(graph.file), String(state)))
    : await placeIn(resolveHome(flags), graph, readers[0].id);
  return { place, column: String(incremental) };
}

async function reset(which: string, flags: Flags): Promise<void> {
  const { from } = flags;
  if (from === undefined) return change(await findOne(flags, which), flags, () => '');
  const { file, id } = partsOf(which);
  const isGraph = (await statIfPresent(file))?.isFile() === true;
  const isKept = (await fitting(await statesOf(flags), which)).some(({ text }) => isCursor(text));
  const state = isGraph && (!isKept || flags.var) ? undefined : await findOne(flags, which);
  if (state && state.text !== '')
    return change(
      state,
      flags,
      ofCursor((cursor) => rewound(cursor, from)),
    );
  const { place, column } = await readerIn(state?.graph ?? file, state?.node ?? id, flags);
  await change(state ?? place, flags, (text) => formatCursor(rewound(text ? parseCursor(text) : { column }, from)));
}

const ofCursor =
  (edit: (cursor: Cursor) => Cursor) =>
  (text: string): string => {
    if (isCursor(text)) return formatCursor(edit(parseCursor(text)));
    throw new Mistake('bad-option', 'this state is no cursor of a node with "incremental"');
  };

export function registerState(program: Command): void {
  const state = program
    .command('state')
    .description('show and reset what nodes keep from run to run: cursors, read files and lasting numbers');
  state
    .command('show', { isDefault: true })
    .alias('list')
    .description('say what each node keeps')
    .argument('[which]', WHICH)
    .option('--json', 'print it as JSON')
    .addOption(homeOption())
    .action(show);
  state
    .command('reset')
    .description('let a node start afresh in its next run')
    .argument('<which>', WHICH)
    .option('--from <value>', 'for a cursor: give the rows from this value on, and not all; also before a first run')
    .addOption(variableOption())
    .addOption(homeOption())
    .action(reset);
  state
    .command('keep')
    .description('let a cursor hold though the query, the column or the source has changed')
    .argument('<which>', WHICH)
    .addOption(homeOption())
    .action(async (which: string, flags: Flags) =>
      change(
        await findOne(flags, which),
        flags,
        ofCursor((cursor) => ({ ...cursor, source: undefined })),
      ),
    );
}
