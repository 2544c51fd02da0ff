import path from 'node:path';
import type { Command } from 'commander';
import { builtins } from '../../builtins.js';
import { counted } from '../../core/diagnostics/counts.js';
import { nameHint } from '../../core/diagnostics/names.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import { formatTable, printable } from '../../core/text/terminal-table.js';
import { findAction } from '../../graph/registry.js';
import { realPathOf } from '../../runtime/files/paths.js';
import { editState, type KeptState, statesIn } from '../../runtime/files/state-edits.js';
import { type Cursor, formatCursor, isCursor, parseCursor, rewound } from '../../sdk/cursor/cursor.js';
import { homeOption, resolveHome } from '../options.js';

interface Flags {
  readonly home?: string;
  readonly json?: boolean;
  readonly from?: string;
}

const WHICH = "a graph file, a node's id, GRAPH#NODE, or a name that `state` gives";

function describe({ text, action = '' }: KeptState): string {
  if (text === '') return 'reset: the next run starts afresh';
  return findAction(builtins(), action)?.describeState?.(text) ?? counted(Buffer.byteLength(text), 'byte');
}

async function find(flags: Flags, which?: string): Promise<KeptState[]> {
  const all = await statesIn(resolveHome(flags), await realPathOf(process.cwd()));
  if (which === undefined) return all;
  const [, file, id] = /^(.*?)(?:#([^#]*))?$/s.exec(which) as RegExpExecArray;
  const wanted = await realPathOf(path.resolve(file));
  const named = all.filter(({ name }) => name === which);
  const others = all.filter(({ graph, node }) => node === which || (graph === wanted && node === (id ?? node)));
  if (named.length + others.length > 0) return named.length > 0 ? named : others;
  throw new Mistake('unknown-state', `${resolveHome(flags)} keeps nothing for "${which}"`, {
    hint: nameHint(
      which,
      all.map(({ name }) => name),
      'states',
    ),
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
async function change(which: string, flags: Flags, edit: (text: string) => string): Promise<void> {
  const [state, ...others] = await find(flags, which);
  if (others.length > 0) {
    throw new Mistake('unsure-state', `"${which}" fits ${others.length + 1} states`, {
      hint: `name one of them: ${[state, ...others].map(({ name }) => name).join(', ')}`,
    });
  }
  await editState(resolveHome(flags), state, edit);
  const [changed] = (await find(flags)).filter(({ file, key }) => file === state.file && key === state.key);
  console.error(printable(`${state.name}: ${describe(changed)}`));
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
    .option('--from <value>', 'for a cursor: give the rows from this value on, and not all')
    .addOption(homeOption())
    .action((which: string, { from, ...flags }: Flags) =>
      change(which, flags, from === undefined ? () => '' : ofCursor((cursor) => rewound(cursor, from))),
    );
  state
    .command('keep')
    .description('let a cursor hold though the query, the column or the source has changed')
    .argument('<which>', WHICH)
    .addOption(homeOption())
    .action((which: string, flags: Flags) =>
      change(
        which,
        flags,
        ofCursor((cursor) => ({ ...cursor, source: undefined })),
      ),
    );
}
