// What `finishline state` sees and changes, outside any run.
import fs from 'node:fs/promises';
import path from 'node:path';
import { labelOf } from '../../core/diagnostics/file-label.js';
import { Failure } from '../../core/diagnostics/problems.js';
import { acquire } from '../../core/disk/lock-file.js';
import { flush, ifMissing, onDisk } from '../../core/disk/operations.js';
import { makePrivateFolder, PRIVATE_FILE } from '../../core/disk/private-files.js';
import type { Graph } from '../../graph/graph.js';
import { identityOf } from '../../graph/load/identity.js';
import { withLocks } from '../commit/locks.js';
import { realPathOf } from './paths.js';
import {
  formatStateFile,
  latestTextOf,
  nodeOf,
  parseStateFile,
  type Place,
  placeOf,
  type Slot,
  stateFilesIn,
  stateFolderOf,
} from './state-files.js';

export interface KeptState extends Slot {
  /** The absolute path of the graph that used it last. */
  readonly graph: string;
  readonly node: string;
  /** Unknown for a state that no run has used since Finishline notes these. */
  readonly action?: string;
  /** Its name under `state`, or else `GRAPH#NODE`. */
  readonly name: string;
  /** Empty once it has been reset. */
  readonly text: string;
}

export async function statesIn(given: string, cwd: string): Promise<KeptState[]> {
  const home = await realPathOf(given);
  const states: KeptState[] = [];
  for (const file of await stateFilesIn(home)) {
    const { graphs, owners } = parseStateFile(await latestTextOf(file, home), file);
    for (const [key, text] of Object.entries(graphs)) {
      const {
        action,
        state,
        node = nodeOf(file),
        graph: relative = key,
      } = Object.hasOwn(owners, key) ? owners[key] : {};
      const graph = path.resolve(home, relative);
      states.push({ file, key, graph, node, action, name: state ?? `${labelOf(graph, cwd)}#${node}`, text });
    }
  }
  return states.sort((left, right) => (left.name < right.name ? -1 : 1));
}

/** Where a run would keep the node's state. */
export async function placeIn(given: string, graph: Graph, node: string): Promise<Place> {
  const home = await realPathOf(given);
  const key = path.relative(home, await realPathOf(graph.file));
  return placeOf(home, { name: graph.name, key }, node, identityOf(graph, node, given));
}

/** Waits for a run of the graph to end. A run that shares a named state, and has read it, fails with `stale-read`. */
export async function editState(
  given: string,
  { file, key, owner }: Place,
  edit: (text: string) => string,
): Promise<void> {
  const home = await realPathOf(given);
  for (const folder of [home, stateFolderOf(home), path.dirname(file)]) await makePrivateFolder(folder);
  const release = await acquire(path.join(path.dirname(file), 'run.lock'));
  const rewrite = async (): Promise<void> => {
    const text = await fs.readFile(file, 'utf8').catch(ifMissing);
    if (text !== (await latestTextOf(file, home))) {
      throw new Failure('commit-blocked', 'a commit that changes this state is pending', { hint: 'complete it first' });
    }
    const { graphs, owners } = parseStateFile(text, file);
    const draft = `${file}.new`;
    graphs[key] = edit(graphs[key] ?? '');
    if (owner) owners[key] = owner;
    await fs.writeFile(draft, formatStateFile({ graphs, owners }), {
      mode: PRIVATE_FILE,
    });
    await flush(draft);
    await fs.rename(draft, file);
    await flush(path.dirname(file));
  };
  await withLocks(home, [file], undefined, () => onDisk('write', file, rewrite)).finally(release);
}
