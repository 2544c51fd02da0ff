import fs from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { makePrivateFolder, PRIVATE_FILE } from '../../core/disk/private-files.js';
import { Failure, Mistake } from '../../core/diagnostics/problems.js';
import type { NodeState } from '../../sdk/services/files.js';
import { onDisk } from '../../core/disk/operations.js';
import { acquire, type Release } from '../../core/disk/lock-file.js';
import type { NodeView, Setting } from '../services/service.js';
import { realPathOf } from './paths.js';
import type { Stage } from './staging.js';
import {
  formatStateFile,
  graphFolderOf,
  latestTextOf,
  nodeFileOf,
  nodeOf,
  type Owner,
  parseStateFile,
  type Place,
  placeOf,
  type Slot,
  type StateFile,
} from './state-files.js';
import { findEarlier, findReferenced, refuseExchangedIds, type Seeker } from './state-search.js';
import type { Part } from './targets.js';

interface OpenFile extends StateFile {
  /** As the run found it. */
  readonly found: string | undefined;
}

/** What the nodes of one run keep for the next. */
export class States {
  /** The nodes for which the home had nothing. */
  readonly lacking = new Set<string>();
  private readonly files = new Map<string, Promise<OpenFile>>();
  private readonly places = new Map<string, Promise<Place>>();
  /** The node that uses each slot. */
  private readonly users = new Map<string, string>();
  private readonly staged = new Map<string, Part>();
  private home?: Promise<string>;
  private lock?: Promise<Release>;

  constructor(
    private readonly setting: Setting,
    private readonly stage: Stage,
  ) {}

  forNode(node: NodeView): NodeState {
    const placed = (): Promise<Place> => {
      const place = this.places.get(node.id) ?? this.place(node);
      this.places.set(node.id, place);
      return place;
    };
    return {
      read: async () => (await this.textIn(await placed())) || undefined,
      write: async (text) => this.put(node, await placed(), text),
      holdsSecret: (text) => this.setting.secrets.mask(text) !== text,
    };
  }

  parts(): Part[] {
    return [...this.staged.values()];
  }

  /** Under the finish line's locks. Graphs of different names do not wait for each other, but may share a state. */
  async refuseStale(): Promise<void> {
    for (const { target, label } of this.parts()) {
      if ((await this.open(target)).found === (await latestTextOf(target, await this.realHome()))) continue;
      throw new Failure('stale-read', `another run has changed ${label} since this one read it`, { hint: 'run again' });
    }
  }

  async close(): Promise<void> {
    const release = await this.lock?.catch(() => undefined);
    this.lock = undefined;
    await release?.();
  }

  private realHome(): Promise<string> {
    return (this.home ??= realPathOf(this.setting.home));
  }

  private open(file: string): Promise<OpenFile> {
    const read = async (): Promise<OpenFile> => {
      const found = await latestTextOf(file, await this.realHome());
      return { found, ...parseStateFile(found, file) };
    };
    const opening = this.files.get(file) ?? read();
    this.files.set(file, opening);
    return opening;
  }

  private async textIn({ file, key }: Slot): Promise<string | undefined> {
    return (await this.open(file)).graphs[key];
  }

  private async place(node: NodeView): Promise<Place> {
    const { graph, mode, cwd, signal } = this.setting;
    const home = await this.realHome();
    const folder = graphFolderOf(home, graph.name);
    if (mode === 'run') {
      // One lock for all the nodes of a graph, or two runs could each hold what the other waits for.
      await (this.lock ??= onDisk('write', folder, async () => {
        for (const made of [path.dirname(folder), folder]) await makePrivateFolder(made);
        return acquire(path.join(folder, 'run.lock'), signal);
      }));
    }
    const key = path.relative(home, await realPathOf(path.resolve(cwd, graph.file)));
    const seeker = { home, own: { file: nodeFileOf(folder, node.id), key }, identity: node.identity() };
    const { state } = seeker.identity;
    if (state?.includes('#')) return this.take(node, await findReferenced(state, seeker));
    const place = this.take(node, placeOf(home, { name: graph.name, key }, node.id, seeker.identity));
    await this.moveIn(node, place, seeker);
    return place;
  }

  private take<Taken extends Slot>({ id }: NodeView, slot: Taken): Taken {
    const name = `${slot.file}\n${slot.key}`;
    const other = this.users.get(name) ?? id;
    if (other !== id) {
      throw new Mistake('shared-state', `node "${other}" keeps the same state`, { hint: 'give each its own "state"' });
    }
    this.users.set(name, id);
    return slot;
  }

  /** Takes over what the node kept under other names, and notes what it is like, to be known again. */
  private async moveIn(node: NodeView, place: Place, seeker: Seeker): Promise<void> {
    const { graphs, owners } = await this.open(place.file);
    if (Object.hasOwn(graphs, place.key)) {
      const last: Owner | undefined = owners[place.key];
      if (last && last.state === undefined && last.params !== seeker.identity.params) await refuseExchangedIds(seeker);
      if (!isDeepStrictEqual(last, place.owner)) await this.put(node, place, graphs[place.key]);
      return;
    }
    const earlier = seeker.identity.state === undefined ? await findEarlier(seeker) : seeker.own;
    const text = earlier && (await this.textIn(earlier));
    if (!earlier || text === undefined) return void this.lacking.add(node.id);
    const left = await this.open(this.take(node, earlier).file);
    const name = `${path.basename(earlier.key)}#${nodeOf(earlier.file)}`;
    for (const entries of [left.graphs, left.owners]) Reflect.deleteProperty(entries, earlier.key);
    await this.save(node, earlier.file);
    await this.put(node, place, text);
    node.note(`goes on with what "${name}" has kept`);
  }

  private async put(node: NodeView, { file, key, owner }: Place, text: string): Promise<void> {
    const { graphs, owners } = await this.open(file);
    graphs[key] = text;
    if (owner) owners[key] = owner;
    await this.save(node, file);
  }

  private async save(node: NodeView, target: string): Promise<void> {
    if (this.setting.mode !== 'run') return;
    const { graphs, owners } = await this.open(target);
    await onDisk('write', target, async () => {
      await makePrivateFolder(path.dirname(target));
      const file = await this.stage(target);
      await fs.writeFile(file, formatStateFile({ graphs, owners }), { mode: PRIVATE_FILE });
      this.staged.set(target, { node, path: target, label: `the state of "${node.id}"`, target, file, append: false });
    });
  }
}
