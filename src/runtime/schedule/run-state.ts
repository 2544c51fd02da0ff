import type { Batch } from '../../core/batch/batch.js';
import type { Labels } from '../../core/batch/labels.js';
import type { Diagnostic } from '../../core/diagnostics/problems.js';
import type { Schema } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import { Checker } from '../../graph/check/checker.js';
import type { PreparedNode } from '../../graph/check/prepare.js';
import { type Count, type Graph, MAIN_PORT, portName, REJECTS_PORT } from '../../graph/graph.js';
import { identityOf } from '../../graph/load/identity.js';
import type { LateContext } from '../../sdk/action/check-context.js';
import type { Mode, Publication } from '../../sdk/action/run-context.js';
import { objectWritersOf, onlyLinksOf } from '../../graph/plan/slice.js';
import { leftRowsOut } from './early-stop.js';
import { type RejectsKeeper, rejectsKeeper } from './kept-rejects.js';
import { placeInFile } from '../../graph/order.js';
import { NodeLabels } from './node-labels.js';
import { NodeRun } from './node-run.js';
import { peersOf } from '../services/peers.js';
import type { Report, RunEvent, Watch } from '../report.js';
import type { NodeWorld, Services } from '../services/services.js';
import { mapRows, type StepResult, withAddedLabels } from '../stage/step-result.js';
import { NodeTrails } from '../trails/node-trails.js';

export interface Listeners {
  readonly onEvent?: (event: RunEvent) => void;
  readonly watch?: Watch;
}

/** What the nodes of one run share: the checker, each other's counts and publications, and the way to the outside. */
export class RunState {
  readonly checker: Checker;
  readonly rejects: RejectsKeeper;
  readonly labels: NodeLabels;
  readonly trails: NodeTrails;
  readonly warnings: Diagnostic[] = [];
  readonly finishLineChecks: (() => Promise<void>)[] = [];
  /** Some node waits without an edge that says so: a deferred finish line, or a writer of objects for another. */
  hasHiddenWaits = false;
  private readonly runs = new Map<string, NodeRun>();
  private readonly worlds = new Map<string, NodeWorld & LateContext>();

  constructor(
    readonly graph: Graph,
    readonly services: Services,
    readonly listeners: Listeners,
  ) {
    const { setting } = services;
    this.rejects = rejectsKeeper(setting);
    this.labels = new NodeLabels({
      prepared: (id) => this.checker.prepared.get(id),
      publicationOf: (id) => this.runOf(id).publication,
      waits: (id, other) => this.checker.relationsOf(id).waitsFor.has(other),
      outputs: () => services.outputs(),
      onReread: (...reading) => this.trails.reads(...reading),
    });
    this.checker = new Checker(graph, {
      wouldRead: services.wouldRead,
      anyExists: services.anyExists,
      worldOf: ({ id }, isLate) => {
        const world = this.worldOf(id);
        return { ...world, state: world.files.state, late: isLate ? world : undefined };
      },
      live: {
        now: setting.now,
        variable: (id, name) => this.publishedBy(id).variables?.[name] ?? null,
        lookup: (id) => this.runOf(id).publication.lookup ?? { entries: new Map(), fallback: null },
      },
    });
    this.trails = new NodeTrails(this.checker, setting.secrets.mask);
    const taken = new Set(graph.nodes.flatMap(({ inputs }) => inputs.map(({ node, port }) => portName(node, port))));
    const hooks = { onRows: this.onRows.bind(this), warn: (warning: Diagnostic) => void this.warnings.push(warning) };
    for (const node of graph.nodes) {
      const takesRejects = taken.has(portName(node.id, REJECTS_PORT));
      this.runs.set(node.id, new NodeRun(node, setting, takesRejects, hooks));
    }
  }

  /** Joins the ports to the inboxes, once the check has told which nodes are deferred. */
  connect(): void {
    this.hasHiddenWaits = this.checker.deferred.size > 0 || objectWritersOf(this.graph).length > 1;
    const onlyLinks = onlyLinksOf(this.graph.nodes);
    for (const node of this.graph.nodes) {
      const { inbox } = this.runOf(node.id);
      for (const edge of node.inputs) {
        inbox.addLane(edge.name, !this.hasHiddenWaits && onlyLinks.has(edge));
        this.runOf(edge.node).outlets.push({ port: edge.port, inbox, lane: edge.name });
      }
    }
  }

  runOf(id: string): NodeRun {
    return this.runs.get(id) as NodeRun;
  }

  /** The node with all its columns. Where its rows decide on those, the first `schema` given settles them. */
  withColumns(node: PreparedNode, schema: Schema | undefined): PreparedNode {
    if (!('addsColumns' in node.plan)) return node;
    if (schema && this.checker.awaitsColumns({ node: node.id, port: MAIN_PORT })) {
      this.checker.settleColumns(node, schema);
      this.runOf(node.id).announceColumns();
    }
    return this.checker.prepared.get(node.id) ?? node;
  }

  worldOf(id: string): NodeWorld & LateContext {
    let world = this.worlds.get(id);
    if (!world) this.worlds.set(id, (world = this.newWorld(id)));
    return world;
  }

  /**
   * Does what only the coordinator can: compares a result with the node's earlier ones, and adds to its rows their
   * labels, and the rows behind a file that the run wrote.
   */
  completed({ id, plan, usage }: PreparedNode, result: StepResult, labels: Labels): StepResult {
    usage.uniformities?.forEach((uniformity, at) => uniformity.meetBatch(result.samples?.[at]));
    const labelled = withAddedLabels(result, labels);
    if (plan.trace !== 'lines' || !this.trails.rereadsFile(id)) return labelled;
    return mapRows(labelled, (batch) => this.trails.withWrittenRows(id, batch));
  }

  /** A node's variables, with its counts among them, and its lookup table. */
  publishedBy(id: string): Pick<Publication, 'variables' | 'lookup'> {
    const { publication, counts, in: taken, out, rejected } = this.runOf(id);
    const variables: Record<string, Value> = { ...counts, in: taken, out, rejected, ...publication.variables };
    return { variables, lookup: publication.lookup };
  }

  /** In the order of the graph's flow. */
  nodeReports(): Report['nodes'] {
    return Object.fromEntries([...this.runs].map(([id, run]) => [id, this.reportOf(run)]));
  }

  /** A Subgraph's counts are sums of other nodes'. A slice of the graph may lack some of those. */
  private reportOf(run: NodeRun): Report['nodes'][string] {
    const { sums } = run.node;
    if (!sums) return run.report();
    const countOf = ({ node, name }: Count): number =>
      this.runs.has(node) ? Number(this.publishedBy(node).variables?.[name] ?? 0) : 0;
    const totals = Object.entries(sums).map(
      ([name, terms]) => [name, terms.reduce((sum, term) => sum + countOf(term), 0)] as const,
    );
    const { in: taken, rejected, ...counts } = Object.fromEntries(totals);
    return { ...run.report(), in: taken, rejected, counts };
  }

  fractionRead(): number | undefined {
    const known = [...this.runs.values()].flatMap(({ progress, status }) =>
      progress ? [status === 'succeeded' ? { ...progress, done: progress.total } : progress] : [],
    );
    const total = known.reduce((sum, progress) => sum + progress.total, 0);
    return total > 0 ? Math.min(1, known.reduce((sum, { done }) => sum + done, 0) / total) : undefined;
  }

  private newWorld(id: string): NodeWorld & LateContext {
    const { setting } = this.services;
    const run = this.runOf(id);
    const relations = this.checker.relationsOf(id);
    const behind = (): NodeRun[] =>
      [...relations.upstream.with([id], [relations.waitsFor])].map((other) => this.runOf(other));
    const note = (text: string): void => run.note(text);
    let scratch: Promise<string> | undefined;
    const world = this.services.forNode({
      id,
      ...relations,
      takesRejects: run.node.hasRejectsTaken === true,
      isAwaited: () => this.graph.nodes.some((node) => this.checker.relationsOf(node.id).waitsFor.has(id)),
      place: () => placeInFile(this.graph.nodes, id),
      peers: () => peersOf(this.checker, id),
      note,
      lost: () => ({
        rejected: behind().reduce((sum, { rejected }) => sum + rejected, 0),
        withheld: behind().reduce((sum, { counts }) => sum + (counts.withheld ?? 0), 0),
        cutBy: behind().find((other) => leftRowsOut(other, this.checker))?.node.id,
      }),
      sourceWithoutState: () =>
        [...(run.node.params.force === true ? [] : relations.upstream)].find(
          (other) => this.services.lacksState(other) && this.checker.prepared.get(other)?.extent.onlyNew !== undefined,
        ),
      labels: () => ({ taken: this.labels.takenBy(id), added: this.labels.addedTo(id) }),
      meetsLabels: (labels) => this.labels.meets(id, labels),
      trails: {
        recipeOf: (properties, from) => this.trails.recipeOf(id, properties, from),
        completerOf: (label) =>
          this.trails.rereadsFile(id, label) ? (batch) => this.trails.withWrittenRows(id, batch) : undefined,
      },
      identity: () => identityOf(this.graph, id, this.services.setting.home),
      setCount: (name, value) => void (run.counts[name] = value),
    });
    return {
      ...this.labels.watching(id, world),
      note,
      mode: setting.mode as Mode,
      signal: setting.signal,
      scratch: () => (scratch ??= setting.folder(id)),
    };
  }

  private async onRows({ node }: NodeRun, port: string, batch: Batch): Promise<void> {
    const { watch } = this.listeners;
    if (watch?.ports.includes(portName(node.id, port))) watch.onBatch(portName(node.id, port), batch);
    if (port === REJECTS_PORT) await this.rejects.add(node.id, batch);
  }
}
