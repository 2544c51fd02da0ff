import { labelOf } from '../../core/diagnostics/file-label.js';
import { type Diagnostic, Mistake } from '../../core/diagnostics/problems.js';
import type { Schema } from '../../core/values/types.js';
import type { StreamPlan } from '../../sdk/action/plan.js';
import type { ReadableFiles } from '../../sdk/services/files.js';
import { diagnose } from './check-context.js';
import type { CheckProgress, PathLookup } from './check-progress.js';
import { type Edge, type Graph, type GraphNode, holdsError, MAIN_PORT } from '../graph.js';
import { mayBeRead } from './file-sets.js';
import { neighboursOf } from './neighbours.js';
import type { NodeSet } from '../node-set.js';
import { type CheckWorld, Deferred, type LiveValues, type NodeSpec } from './node-spec.js';
import { OnlyNewRows } from './only-new.js';
import { follows, type Relations, relationsOf } from '../order.js';
import { outputClashes } from './output-clashes.js';
import { readsOfOwnOutputs } from './own-outputs.js';
import { type PreparedNode, prepareNode } from './prepare.js';
import { findAction } from '../registry.js';

export interface CheckerOptions {
  worldOf(node: GraphNode, isLate: boolean): CheckWorld;
  readonly live: LiveValues;
  /** Whether reading the path or glob would take in the file, once that is written. */
  wouldRead(path: string, file: string): Promise<boolean>;
  /** Whether the path or glob names a file that is there now, in any file system. */
  anyExists(pattern: string): Promise<boolean>;
}

/** Lets columns and types flow through a graph. A run comes back to it for the nodes that had to be deferred. */
export class Checker implements CheckProgress {
  readonly nodes: ReadonlyMap<string, GraphNode>;
  readonly prepared = new Map<string, PreparedNode>();
  /** Why each deferred node is. */
  readonly deferred = new Map<string, string>();
  /** The paths and globs that each node has asked for. */
  readonly reads = new Map<string, Map<string, PathLookup>>();
  readonly diagnostics: Diagnostic[];
  readonly relations: ReadonlyMap<string, Relations>;
  /** Some error is the graph's own, as opposed to its data's. */
  hasMistake: boolean;
  private readonly idsByLowerCase = new Map<string, string[]>();
  /** The prepared nodes that write something. */
  private readonly writers: PreparedNode[] = [];
  private readonly onlyNew = new OnlyNewRows(this);

  constructor(
    readonly graph: Graph,
    private readonly options: CheckerOptions,
  ) {
    this.diagnostics = [...graph.diagnostics];
    this.hasMistake = holdsError(graph.diagnostics);
    this.relations = relationsOf(graph.nodes);
    this.nodes = new Map(graph.nodes.map((node) => [node.id, node]));
    for (const { id } of graph.nodes) this.idsByLowerCase.set(id.toLowerCase(), [...this.idsInAnyCase(id), id]);
  }

  idsInAnyCase(id: string): readonly string[] {
    return this.idsByLowerCase.get(id.toLowerCase()) ?? [];
  }

  anyExists(pattern: string): Promise<boolean> {
    return this.options.anyExists(pattern);
  }

  relationsOf(id: string): Relations {
    return this.relations.get(id) as Relations;
  }

  /** The nodes whose counts and publications the node can read. */
  visibleTo(node: GraphNode): NodeSet | ReadonlySet<string> {
    if (!this.waitsForAll(node)) return this.relationsOf(node.id).waitsFor;
    const others = this.graph.nodes.filter(
      (other) => !this.waitsForAll(other) && !follows(this.relationsOf(other.id), node.id),
    );
    return new Set(others.map(({ id }) => id));
  }

  async checkAll(): Promise<void> {
    const { nodes } = this.graph;
    // A node that waits for all is checked after the nodes that it can read, and so are those that follow it.
    const views = nodes.filter((node) => this.waitsForAll(node)).map((node) => this.visibleTo(node));
    const isLast = ({ id }: GraphNode): boolean => views.some((visible) => !visible.has(id));
    for (const node of [...nodes.filter((other) => !isLast(other)), ...nodes.filter(isLast)])
      await this.check(node, false);
    const misread = await readsOfOwnOutputs(this);
    this.diagnostics.push(...misread);
    this.hasMistake ||= misread.length > 0;
    await this.pointToWriters();
  }

  /** Checks a deferred node whose wait is over, then those that were deferred only for its sake. */
  async resume(node: GraphNode): Promise<PreparedNode[]> {
    const waiting = this.graph.nodes.filter(({ id }) => this.deferred.has(id));
    const followers = waiting.filter(({ id }) => this.relationsOf(id).upstream.has(node.id));
    await this.check(node, true);
    for (const follower of followers) await this.check(follower, false);
    return [node, ...followers].flatMap(({ id }) => this.prepared.get(id) ?? []);
  }

  /** Whether the rows that leave by this port have yet to show their columns. */
  awaitsColumns({ node, port }: Pick<Edge, 'node' | 'port'>): boolean {
    const plan = this.prepared.get(node)?.plan;
    return port === MAIN_PORT && plan !== undefined && 'addsColumns' in plan && plan.addsColumns !== undefined;
  }

  /** Gives a node whose plan `addsColumns` all its columns. */
  settleColumns(node: PreparedNode, schema: Schema): PreparedNode {
    const { addsColumns = {}, ...known } = node.plan as StreamPlan;
    const added = schema.slice(known.schema.length).map(({ name }) => [name, addsColumns] as const);
    const plan = { ...known, schema, lineage: { ...known.lineage, ...Object.fromEntries(added) } };
    const settled = { ...node, plan, ports: new Map(node.ports).set(MAIN_PORT, schema) };
    this.prepared.set(node.id, settled);
    return settled;
  }

  private waitsForAll(node: GraphNode): boolean {
    return findAction(this.graph.registry, node.action)?.waitsForAll === true;
  }

  private async check(node: GraphNode, isLate: boolean): Promise<void> {
    this.deferred.delete(node.id);
    if (node.isBroken) return;
    const unknown = node.inputs.filter((edge) => !this.prepared.get(edge.node)?.ports.has(edge.port));
    if (unknown.length > 0) {
      const allDeferred = unknown.every((edge) => this.deferred.has(edge.node));
      if (allDeferred) this.deferred.set(node.id, `its rows come from "${unknown[0].node}"`);
      return;
    }
    const open = node.inputs.find((edge) => this.awaitsColumns(edge));
    if (open) return void this.deferred.set(node.id, `the rows decide which columns "${open.node}" gives`);
    const world = this.options.worldOf(node, isLate);
    const files = this.recording(isLate ? world.files : this.deferring(world.files, node), node);
    const { registry } = this.graph;
    const neighbours = neighboursOf(node, this);
    const result = await prepareNode(this.specOf(node), registry, { ...world, files, neighbours }, this.options.live);
    const { prepared, deferredBecause, isFailure } = result;
    const diagnostics = [...result.diagnostics];
    if (deferredBecause !== undefined) this.deferred.set(node.id, deferredBecause);
    if (prepared) {
      diagnostics.push(...outputClashes(prepared, this.writers, this.relationsOf(node.id)));
      diagnostics.push(...this.idleLimit(node), ...(await this.onlyNew.follow(prepared)));
      this.prepared.set(node.id, prepared);
      if (prepared.outputs.length > 0) this.writers.push(prepared);
    }
    this.hasMistake ||= holdsError(diagnostics) && !isFailure;
    if (deferredBecause === undefined) this.diagnostics.push(...diagnostics);
  }

  /** Done last, since the writer of a missing file may be checked after its reader. */
  private async pointToWriters(): Promise<void> {
    for (const [id, paths] of this.reads) {
      const path = [...paths.keys()].find((asked) => paths.get(asked) === 'missing');
      if (path === undefined) continue;
      const [writer] = await this.writersOf(path);
      const index = this.diagnostics.findIndex(({ node, code }) => node === id && code === 'missing-file');
      if (writer === undefined || index < 0) continue;
      const hint = `node "${writer}" writes it; add "after": ["${writer}"]`;
      this.diagnostics[index] = { ...this.diagnostics[index], hint };
    }
  }

  private idleLimit(node: GraphNode): Diagnostic[] {
    if (!node.maxRejects || node.hasRejectsTaken) return [];
    const mistake = new Mistake('unused-limit', 'maxRejects has no effect: the first bad row fails the run', {
      param: ['maxRejects'],
      hint: `say where the bad rows go, with a node that has "from": "${node.id}.rejects"`,
    });
    return [{ ...diagnose({ node }, mistake), severity: 'warning' }];
  }

  /** Defers a node that reads what does not exist yet. */
  private deferring(files: ReadableFiles, node: GraphNode): ReadableFiles {
    const { waitsFor } = this.relationsOf(node.id);
    return {
      list: async (path, options) => {
        const pending = [...waitsFor].find((id) => this.deferred.has(id));
        if (pending !== undefined) throw new Deferred(`it may read what "${pending}" writes`);
        const writers = await this.writersOf(path, waitsFor);
        const awaited = writers.find((id) => waitsFor.has(id));
        const label = labelOf(path, this.graph.cwd);
        if (awaited !== undefined) throw new Deferred(`it reads ${label}, which "${awaited}" writes`);
        return files.list(path, options);
      },
    };
  }

  private recording(files: ReadableFiles, { id }: GraphNode): ReadableFiles {
    return {
      list: async (path, options) => {
        const paths = this.reads.get(id) ?? new Map<string, PathLookup>();
        this.reads.set(id, paths);
        const found = await files.list(path, options).catch((error: unknown) => {
          paths.set(path, error instanceof Deferred ? 'deferred' : 'missing');
          throw error;
        });
        paths.set(path, found.some((file) => file.path === path) ? 'file' : 'matches');
        return found;
      },
    };
  }

  /** The nodes that write a file which the path or glob would take in, and those of `awaited` whose rows may name one. */
  async writersOf(path: string, awaited?: NodeSet): Promise<string[]> {
    const writers: string[] = [];
    for (const { id, outputs } of path === '-' ? [] : this.writers) {
      for (const { kind, target, pieces } of outputs) {
        if (pieces && awaited?.has(id) && mayBeRead(pieces, path)) writers.push(id);
        else if (kind !== 'stream' && target !== '-' && (await this.options.wouldRead(path, target))) writers.push(id);
      }
    }
    return writers;
  }

  private specOf(node: GraphNode): NodeSpec {
    const inputs = node.inputs.map(
      ({ name, node: id, port }) => [name, this.prepared.get(id)?.ports.get(port) ?? []] as const,
    );
    return { node, cwd: this.graph.cwd, inputs: new Map(inputs), facts: new Map() };
  }
}
