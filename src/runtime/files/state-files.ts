// `state/GRAPH NAME/NODE.json` holds the texts of one node in the graphs of one name, by each graph's path from the home.
// `state/named/` holds those that the parameter `state` names, a file for each.
import fs from 'node:fs/promises';
import path from 'node:path';
import { Failure } from '../../core/diagnostics/problems.js';
import type { Likeness, NodeIdentity } from '../../graph/load/identity.js';
import { ifMissing, namesIn, onDisk } from '../../core/disk/operations.js';
import { isFileStep } from '../../core/disk/file-step.js';
import { readJournal, runFoldersIn } from '../commit/journal.js';
import { digestOf } from '../commit/locks.js';

/** Covers the texts too: a change to what a built-in action keeps takes a new number, and a way up from this one. */
const FORMAT = 1;

/** The node that last used a text. */
export interface Owner extends Likeness {
  readonly graph: string;
  readonly node: string;
  readonly state?: string;
}

export interface StateFile {
  readonly graphs: Record<string, string>;
  /** By the same keys. A text may have none. */
  readonly owners: Record<string, Owner>;
}

/** Where one text lies. */
export interface Slot {
  readonly file: string;
  readonly key: string;
}

export interface Place extends Slot {
  /** Undefined where the node borrows the state of another. */
  readonly owner?: Owner;
}

const safeName = (name: string): string => `${name.replace(/[^\w-]/g, '_').slice(0, 60)}-${digestOf(name)}`;

export const stateFolderOf = (home: string): string => path.join(home, 'state');

export const graphFolderOf = (home: string, graphName: string): string =>
  path.join(stateFolderOf(home), safeName(graphName));

export const nodeFileOf = (graphFolder: string, node: string): string =>
  path.join(graphFolder, `${encodeURIComponent(node)}.json`);

export const nodeOf = (file: string): string => decodeURIComponent(path.basename(file, '.json'));

const namedSlot = (home: string, name: string): Slot => ({
  file: path.join(stateFolderOf(home), 'named', `${safeName(name)}.json`),
  key: '',
});

/** For a node that borrows no state. `key` is the graph's path from the home. */
export function placeOf(
  home: string,
  { name, key }: { readonly name: string; readonly key: string },
  node: string,
  { action, params, flow, state }: NodeIdentity,
): Place {
  const owner = { graph: key, node, action, params, flow };
  if (state !== undefined) return { ...namedSlot(home, state), owner: { ...owner, state } };
  return { file: nodeFileOf(graphFolderOf(home, name), node), key, owner };
}

export async function stateFilesIn(home: string): Promise<string[]> {
  const files: string[] = [];
  for (const folder of (await namesIn(stateFolderOf(home))).map((name) => path.join(stateFolderOf(home), name))) {
    for (const name of await namesIn(folder)) if (name.endsWith('.json')) files.push(path.join(folder, name));
  }
  return files.sort();
}

/** A killed run's commit may still wait to be completed, and its state counts already. */
export const latestTextOf = (file: string, home: string): Promise<string | undefined> =>
  onDisk('read', file, async () => {
    for (const runFolder of await runFoldersIn(home)) {
      const journal = await readJournal(runFolder).catch(() => undefined);
      const step = journal?.steps.filter(isFileStep).find(({ target }) => target === file);
      const text = step && (await fs.readFile(step.staged, 'utf8').catch(ifMissing));
      if (text !== undefined) return text;
    }
    return fs.readFile(file, 'utf8').catch(ifMissing);
  });

export function parseStateFile(text: string | undefined, file: string): StateFile {
  if (text === undefined) return { graphs: {}, owners: {} };
  try {
    const { format, graphs, owners = {} } = JSON.parse(text) as Partial<StateFile> & { format: number };
    if (format === FORMAT && graphs) return { graphs, owners };
  } catch {
    throw new Failure('damaged-state', `${file} is damaged`, { hint: 'delete it, and the node starts afresh' });
  }
  throw new Failure('state-format', `${file} was written by another version of Finishline`, {
    hint: 'upgrade Finishline, or delete the file, and the node starts afresh',
  });
}

export const formatStateFile = (content: StateFile): string => JSON.stringify({ format: FORMAT, ...content });
