import { Readable } from 'node:stream';
import { unionOfAll } from '../../core/batch/labels.js';
import { Failure } from '../../core/diagnostics/problems.js';
import { requireFitPath } from '../../engine/index.js';
import {
  findOntology,
  objectSchema,
  type Ontologies,
  type Ontology,
  PUBLIC,
  rootOf,
} from '../../objects/ontology/ontology.js';
import { selectObjects } from '../../objects/read/objects.js';
import { snapshotBatches, takeSnapshot } from '../../objects/read/snapshot.js';
import { type Catalog, catalogJson } from '../../objects/store/catalog.js';
import { databaseFileOf } from '../../objects/store/format.js';
import type { StorePlan } from '../../objects/store/plan.js';
import type { Session } from '../../objects/store/session.js';
import { Workspace } from '../../objects/store/workspace.js';
import { checkIntegrity, checkMixedSets } from '../../objects/write/check/integrity.js';
import type { Link } from '../../objects/write/check/links.js';
import {
  CREATE_REJECTIONS,
  markInTime,
  refuseLateRejects,
  withoutRejections,
} from '../../objects/write/check/rejections.js';
import { refuseStaleRead } from '../../objects/write/check/stale-reads.js';
import { type Commit, commitOf, type KeptFile } from '../../objects/write/commit.js';
import { type ChangeSet, outcomeSql } from '../../objects/write/plan/change-set.js';
import { diffWithStore, withSavedResolutions } from '../../objects/write/plan/diff.js';
import { labelledFiles } from '../../objects/write/plan/file-labels.js';
import { countsOfWrites, planWrites, savedSets, type WritePlan } from '../../objects/write/plan/write-plan.js';
import type { Store, WriteOptions } from '../../sdk/services/store.js';
import type { NodeView, Setting } from '../services/service.js';
import { NodeWriter } from './node-writer.js';
import { refuseIncompleteObjects, refuseRemovingManyObjects } from './replacing.js';
import { WriterBarrier, type WriterNode } from './writer-barrier.js';

/** A subgraph may have a folder of its own, but one run cannot store two definitions under one name. */
function definedBy(writers: readonly NodeWriter[]): Ontologies {
  const all = writers.flatMap(({ options }) => options.defined);
  return all.filter((ontology) => findOntology(all, ontology.name) === ontology);
}

/** A node's read of a hierarchy, remembered to detect that another run changed it afterwards. */
interface Reading {
  readonly node: string;
  readonly root: string;
  /** The number of the store's last run at the time. */
  readonly seen: number;
}

/** What one run reads from the store and stages for it. */
export class StoreRun {
  private readonly writers = new Map<string, NodeWriter>();
  /** The writers that have staged all their rows, in the order in which they were checked. */
  private readonly settled: NodeWriter[] = [];
  private readonly readings: Reading[] = [];
  private plan?: WritePlan;
  private writeIds = 0;

  private constructor(
    private readonly setting: Setting,
    private readonly workspace: Workspace,
    private readonly barrier: WriterBarrier,
    private readonly promised: ReadonlyMap<string, Ontology>,
  ) {}

  /** `promised` maps a node's id to its ontology, for the writers that have said they write only one. */
  static async open(
    setting: Setting,
    writerNodes: readonly WriterNode[],
    promised: ReadonlyMap<string, Ontology>,
  ): Promise<StoreRun> {
    const workspace = await Workspace.open(setting.home, await setting.folder('store'), setting.signal);
    await workspace.database.run(CREATE_REJECTIONS);
    return new StoreRun(setting, workspace, new WriterBarrier(writerNodes, setting.signal), promised);
  }

  get hasWrites(): boolean {
    return this.settled.length > 0;
  }

  get plans(): readonly StorePlan[] {
    return this.plan?.plans ?? [];
  }

  ontologies(node: NodeView): Promise<Ontologies> {
    return this.workspace.withStore(async (session) => (await this.seenBy(node, session)).catalog.ontologies);
  }

  async read(node: NodeView, ontology: Ontology, wanted?: readonly boolean[]): ReturnType<Store['read']> {
    const snapshot = await this.workspace.withStore(async (session) => {
      const { catalog, sets } = await this.seenBy(node, session);
      this.readings.push({ node: node.id, root: rootOf(ontology), seen: session.catalog.last });
      if (!findOntology(catalog.ontologies, ontology.name))
        return node.note(`${ontology.name} is not in the store yet`);
      const selection = selectObjects(catalog, ontology.name, this.setting.clearance, (hierarchy) =>
        outcomeSql(hierarchy, sets),
      );
      if (catalogJson(objectSchema(selection.ontology)) !== catalogJson(objectSchema(ontology))) {
        throw new Failure('ontology-change', `another run has just changed ${ontology.name}`, { hint: 'run again' });
      }
      const taken = await takeSnapshot(session, selection, this.workspace.newName(), wanted);
      const labels = await session.database.rows(
        `SELECT DISTINCT marking FROM ${taken.table} WHERE marking <> '${PUBLIC}' ORDER BY 1`,
      );
      node.meetsLabels(unionOfAll(labels.flat() as string[]));

      return taken;
    });
    if (!snapshot) return { withheld: 0, batches: Readable.from([]) };
    return { withheld: snapshot.withheld, batches: snapshotBatches(await this.workspace.database.connect(), snapshot) };
  }

  writer(node: NodeView, options: WriteOptions): NodeWriter {
    requireFitPath(databaseFileOf(this.setting.home));
    const writer = new NodeWriter(node, options, {
      workspace: this.workspace,
      mask: this.setting.secrets.mask,
      nextWriteId: () => ++this.writeIds,
      settle: () => this.barrier.arrive(node.id, (ids) => this.checkTogether(ids)),
    });
    this.writers.set(node.id, writer);
    return writer;
  }

  /** The last checks, under the store's lock. Plans again if another run has committed meanwhile. */
  async validate(): Promise<Commit | undefined> {
    refuseIncompleteObjects(this.settled);
    if (this.settled.every(({ writes }) => writes.length === 0)) return undefined;
    return this.workspace.withStore(async (session) => {
      const { run, now: time, graph, clearance } = this.setting;
      const isCurrent = this.plan?.migration.catalog.last === session.catalog.last;
      const plan = this.plan && isCurrent ? this.plan : await this.planSettled(session);
      for (const { writes, node } of this.settled) {
        for (const write of writes) await refuseLateRejects(session, write, node.id);
        for (const { root, seen } of this.readingsBehind(node).filter(({ seen }) => seen < session.catalog.last)) {
          const sets = plan.sets.filter(
            ({ write, hierarchy }) => write && writes.includes(write) && hierarchy.root === root,
          );
          for (const set of sets) await refuseStaleRead(session, set, seen);
        }
      }
      refuseRemovingManyObjects(this.settled, plan);
      const { migration, plans } = plan;
      const sets = await savedSets(session, plan);
      const outcome = { catalog: migration.catalog, sets, clearance };
      await checkIntegrity(session, outcome);
      await checkMixedSets(session, outcome);
      const files: KeptFile[] = [];
      for (const writer of this.settled) {
        for (const write of writer.writes) files.push(...(await labelledFiles(session, plan, write, writer.files)));
      }
      const record = { run, time, graph: graph.name };
      const writes = this.settled.flatMap((writer) => writer.writes);
      return commitOf({ record, migration, sets, plans, writes, files, folder: this.workspace.folder });
    });
  }

  close(): void {
    this.workspace.database.close();
  }

  /** The reads that the node's rows may depend on. */
  private readingsBehind({ id, upstream, waitsFor }: NodeView): Reading[] {
    return this.readings.filter(({ node }) => node === id || upstream.has(node) || waitsFor.has(node));
  }

  /** The store as the node sees it: with the changes of the writers that it waits for. */
  private async seenBy(node: NodeView, session: Session): Promise<{ catalog: Catalog; sets: readonly ChangeSet[] }> {
    const awaited = this.settled.filter((writer) => node.waitsFor.has(writer.node.id));
    const writes = awaited.flatMap((writer) => writer.writes);
    if (writes.length === 0) return { catalog: session.catalog, sets: [] };
    const { migration, sets } = await diffWithStore(session, writes, definedBy(awaited));
    return { catalog: migration.catalog, sets: withoutRejections(await withSavedResolutions(session, sets)) };
  }

  private checkTogether(ids: readonly string[]): Promise<void> {
    return this.workspace.withStore(async (session) => {
      const writers = ids.flatMap((id) => this.writers.get(id) ?? []);
      this.settled.push(...writers);
      await this.planSettled(session);
      for (const { writes } of writers) await markInTime(session, writes);
    });
  }

  private async planSettled(session: Session): Promise<WritePlan> {
    const { clearance, mode } = this.setting;
    const mayBring = ({ link }: Link, { id }: WriterNode): boolean =>
      this.promised.get(id)?.ancestry.includes(link) ?? true;
    const writes = this.settled.flatMap((writer) => writer.writes);
    const plan = await planWrites(session, writes, {
      defined: definedBy(this.settled),
      clearance,
      // The report of a real run is kept, and may be read under another clearance.
      withSamples: mode === 'dry-run',
      canCheck: (link) => !this.barrier.pending.some((writer) => mayBring(link, writer)),
    });
    for (const writer of this.settled) {
      for (const [name, count] of Object.entries(countsOfWrites(plan, writer.writes)))
        writer.node.setCount(name, count);
    }
    return (this.plan = plan);
  }
}
