import fs from 'node:fs/promises';
import path from 'node:path';
import { Failure } from '../../data/problems.js';
import type { NodeState } from '../../plugin/files.js';
import { ifMissing, onDisk, statIfPresent } from '../finish/disk.js';
import { isFileStep } from '../finish/file-step.js';
import { readJournal, runFoldersIn } from '../finish/journal.js';
import { acquire, type Release } from '../finish/lock-file.js';
import { digestOf } from '../finish/locks.js';
import type { NodeView, Setting } from '../service.js';
import { realPathOf } from './paths.js';
import type { Stage } from './staging.js';
import type { Part } from './targets.js';

/** Covers the texts too: a change to what a built-in action keeps takes a new number, and a way up from this one. */
const FORMAT = 1;

/** The texts of one node in the graphs of one name, by each graph's path from the home. */
type Entries = Record<string, string>;

export interface States {
  forNode(node: NodeView): NodeState;
  parts(): Part[];
  close(): Promise<void>;
}

/** A killed run's commit may still wait to be completed, and its state counts already. */
async function latestCopyOf(file: string, home: string): Promise<string | undefined> {
  for (const runFolder of await runFoldersIn(home)) {
    const journal = await readJournal(runFolder).catch(() => undefined);
    const step = journal?.steps.filter(isFileStep).find(({ target }) => target === file);
    const text = step && (await fs.readFile(step.staged, 'utf8').catch(ifMissing));
    if (text !== undefined) return text;
  }
  return fs.readFile(file, 'utf8').catch(ifMissing);
}

async function readEntries(file: string, home: string): Promise<Entries> {
  const text = await onDisk('read', file, () => latestCopyOf(file, home));
  if (text === undefined) return {};
  try {
    const { format, graphs } = JSON.parse(text) as { format: number; graphs: Entries };
    if (format === FORMAT) return graphs;
  } catch {
    throw new Failure('damaged-state', `${file} is damaged`, { hint: 'delete it, and the node starts afresh' });
  }
  throw new Failure('state-format', `${file} was written by another version of Finishline`, {
    hint: 'upgrade Finishline, or delete the file, and the node starts afresh',
  });
}

/** Which entry is this graph's: its own, or else that of the one graph of its name that is no longer where it was. */
async function keyIn(entries: Entries, own: string, home: string): Promise<string> {
  if (Object.hasOwn(entries, own)) return own;
  const moved: string[] = [];
  for (const key of Object.keys(entries)) if (!(await statIfPresent(path.resolve(home, key)))) moved.push(key);
  return moved.length === 1 ? moved[0] : own;
}

export function createStates(setting: Setting, stage: Stage): States {
  const { graph, mode, signal } = setting;
  const parts = new Map<string, Part>();
  let lock: Promise<Release> | undefined;

  /** One lock for all the nodes of a graph, or two runs could each hold what the other waits for. */
  const takeLock = (folder: string): Promise<Release> =>
    (lock ??= onDisk('write', folder, async () => {
      await fs.mkdir(folder, { recursive: true });
      return acquire(path.join(folder, 'run.lock'), signal);
    }));

  async function load(node: string): Promise<{ file: string; own: string; text?: string; others: Entries }> {
    const home = await realPathOf(setting.home);
    const name = `${graph.name.replace(/[^\w-]/g, '_').slice(0, 60)}-${digestOf(graph.name)}`;
    const folder = path.join(home, 'state', name);
    if (mode === 'run') await takeLock(folder);
    const file = path.join(folder, `${encodeURIComponent(node)}.json`);
    const own = path.relative(home, await realPathOf(path.resolve(setting.cwd, graph.file)));
    const entries = await readEntries(file, home);
    const { [await keyIn(entries, own, home)]: text, ...others } = entries;
    return { file, own, text, others };
  }

  return {
    forNode: (node) => ({
      read: async () => (await load(node.id)).text,
      async write(text) {
        if (mode !== 'run') return;
        const { file: target, own, others } = await load(node.id);
        await onDisk('write', target, async () => {
          const file = await stage(target);
          await fs.writeFile(file, JSON.stringify({ format: FORMAT, graphs: { ...others, [own]: text } }));
          parts.set(node.id, { node, path: target, label: `the state of "${node.id}"`, target, file, append: false });
        });
      },
    }),
    parts: () => [...parts.values()],
    async close() {
      const release = await lock?.catch(() => undefined);
      lock = undefined;
      await release?.();
    },
  };
}
