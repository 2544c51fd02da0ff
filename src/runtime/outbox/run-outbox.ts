import path from 'node:path';
import { unionOfLabels } from '../../core/batch/labels.js';
import type { DeliveryReport } from '../../core/diagnostics/deliveries.js';
import { type Diagnostic, diagnosticOf } from '../../core/diagnostics/problems.js';
import { onDisk } from '../../core/disk/operations.js';
import type { Graph, GraphNode } from '../../graph/graph.js';
import type { Destination, QueueOptions, RequestQueue } from '../../sdk/services/outbox.js';
import type { HttpService } from '../http/index.js';
import type { NodeView, Setting } from '../services/service.js';
import type { OutboxStep } from './commit-part.js';
import { connectionFor } from './connection.js';
import type { Connection } from './courier.js';
import { deliveriesOfGraph, type Delivery, listDeliveries, type Manifest, sweep, writeManifest } from './delivery.js';
import { findingsOf } from './findings.js';
import { outboxOf } from './layout.js';
import { Progress } from './progress.js';
import { afterReport, type Round, sendDeliveries, untouchedReport } from './round.js';
import { type StagedQueue, stageRequests } from './staging.js';
import { secretsOfDelivery } from './stored-secrets.js';

export interface OutboxWorld {
  readonly setting: Setting;
  readonly graph: Graph;
  readonly http: HttpService;
}

interface Writer extends QueueOptions {
  readonly view: NodeView;
  readonly queue: StagedQueue;
}

/** One run's dealings with the outbox. */
export class RunOutbox {
  private readonly writers = new Map<string, Writer>();
  /** For each node and URL, the last delivery of an earlier run, if it was unfinished when this run began. */
  private readonly unfinished = new Map<string, Manifest>();
  private readonly reports = new Map<string, DeliveryReport>();
  /** The deliveries that wait for what the server will say to others. */
  private readonly undecided = new Set<string>();
  private readonly warnings: Diagnostic[] = [];
  private own: Delivery[] = [];

  constructor(private readonly world: OutboxWorld) {}

  /** Mocks must not answer for a real server, nor a real server get what was meant for mocks. */
  private get isReal(): boolean {
    return this.world.setting.mode === 'run' && !this.world.http.isMocked;
  }

  open(view: NodeView, destination: Destination, options: QueueOptions): RequestQueue {
    const { setting, graph } = this.world;
    const node = graph.nodes.find(({ id }) => id === view.id) as GraphNode;
    const queue = stageRequests({ ...options, setting, node, secrets: graph.secrets, destination });
    this.writers.set(view.id, { ...options, view, queue });
    return queue;
  }

  locks(): string[] {
    return this.isReal && this.writers.size > 0 ? [`outbox of ${this.world.graph.name}`] : [];
  }

  async validate(): Promise<OutboxStep[]> {
    const { setting, graph } = this.world;
    const { deliveries } = await listDeliveries(setting.home);
    const last = deliveries.at(-1)?.manifest.sequence ?? 0;
    this.own = [];
    for (const { view, queue } of graph.nodes.flatMap(({ id }) => this.writers.get(id) ?? [])) {
      const number = this.own.length + 1;
      const labels = unionOfLabels(view.labels().taken, view.labels().added);
      const delivery = queue.delivery({ id: `${setting.run}-${number}`, sequence: last + number, labels });
      if (!delivery || this.isRepeat(delivery.manifest)) continue;
      if (delivery.folder) await onDisk('write', setting.home, () => writeManifest(delivery));
      this.own.push(delivery);
    }
    return this.isReal
      ? this.own.map(({ folder, manifest }) => ({ kind: 'outbox', staged: folder, id: manifest.id }))
      : [];
  }

  /** Whoever sees a delivery fail runs the graph again, and does not want the rows that did arrive to arrive twice. */
  private isRepeat({ node, url, digest }: Manifest): boolean {
    const earlier = this.unfinished.get(`${node} ${url}`);
    if (earlier?.digest !== digest) return false;
    this.warnings.push({
      severity: 'warning',
      code: 'repeated-delivery',
      node,
      message: `run ${earlier.run} had not finished delivering these same rows, so this run goes on with that delivery`,
      hint: 'to send the rows a second time, run the graph again once they have arrived',
    });
    return true;
  }

  private async pending(): Promise<Delivery[]> {
    const { setting, graph } = this.world;
    return deliveriesOfGraph((await listDeliveries(setting.home)).deliveries, graph, setting.home);
  }

  async sendEarlier(): Promise<void> {
    await sweep(this.world.setting.home);
    const { unreadable } = await listDeliveries(this.world.setting.home);
    for (const failure of unreadable) this.warnings.push({ ...diagnosticOf(failure), severity: 'warning' });
    const pending = await this.pending();
    for (const delivery of pending) {
      const { manifest } = delivery;
      const progress = await Progress.read(delivery).catch(() => undefined);
      const key = `${manifest.node} ${manifest.url}`;
      if (progress?.waiting === 0 && progress.rows.refused > 0) this.unfinished.delete(key);
      else this.unfinished.set(key, manifest);
    }
    await this.send(pending);
  }

  /** After the commit. A test, which has none, sends to its mocks all the same. */
  async sendOwn(): Promise<void> {
    const { setting } = this.world;
    if (setting.mode === 'dry-run') {
      for (const { manifest } of this.own) this.reports.set(manifest.id, untouchedReport(manifest));
      return;
    }
    if (!this.isReal) return this.send(this.own);
    const earlier = (await this.pending().catch(() => [])).filter(({ manifest }) => manifest.run !== setting.run);
    for (const [id, report] of this.reports) {
      const isGone = !earlier.some(({ manifest }) => manifest.id === id);
      if (isGone)
        this.reports.set(id, { ...report, waiting: 0, refused: 0, refusals: [], reason: undefined, behind: undefined });
    }
    const own = this.own.map(({ manifest }) => ({ manifest, folder: path.join(outboxOf(setting.home), manifest.id) }));
    // A server that failed when the run began is not asked again, unless the run had yet to log in, or has rows that
    // may show whose fault it was.
    const lackedLogin = earlier.some(({ manifest }) => Object.values(manifest.credentials).includes(null));
    const isAskedAgain = (id: string): boolean => lackedLogin || (this.undecided.has(id) && own.length > 0);
    await this.send([...earlier, ...own], ({ id }) => (isAskedAgain(id) ? undefined : this.reports.get(id)?.reason));
  }

  private connect(manifest: Manifest): Connection {
    const { setting, graph, http } = this.world;
    const { home, signal, secrets } = setting;
    const writer = this.writers.get(manifest.node);
    const credentials = writer?.queue.url === manifest.url ? writer.credentials : undefined;
    if (writer && manifest.run === setting.run) {
      return { http: http.forNode(writer.view), secrets, values: secretsOfDelivery(manifest, graph), credentials };
    }
    return {
      ...connectionFor(manifest, { home, signal, graph, onSent: http.countSent }),
      credentials,
    };
  }

  private showCounts({ run, node }: Pick<Manifest, 'run' | 'node'>, counts: Readonly<Record<string, number>>): void {
    if (run !== this.world.setting.run) return;
    for (const [name, count] of Object.entries(counts)) this.writers.get(node)?.view.setCount(name, count);
  }

  private async send(deliveries: readonly Delivery[], holdsBack?: Round['holdsBack']): Promise<void> {
    const { setting, http } = this.world;
    const { run, signal, clearance } = setting;
    const outcomes = await sendDeliveries(deliveries, {
      run,
      signal,
      clearance,
      connect: (manifest) => this.connect(manifest),
      holdsBack: http.isOffline ? () => 'the run is offline' : holdsBack,
      onProgress: (manifest, { rows, waiting }) =>
        this.showCounts(manifest, { delivered: rows.accepted, refused: rows.refused, waiting }),
    });
    for (const outcome of outcomes) {
      const report = afterReport(this.reports.get(outcome.report.id), outcome.report);
      this.reports.set(report.id, report);
      if (outcome.isInDoubt || report.behind) this.undecided.add(report.id);
      this.showCounts(report, { delivered: report.delivered, refused: report.refused, waiting: report.waiting });
    }
  }

  outcome(): { readonly deliveries: DeliveryReport[]; readonly diagnostics: Diagnostic[] } {
    const deliveries = [...this.reports.values()];
    const findings = deliveries.flatMap((delivery) => findingsOf(delivery, this.world.setting.run));
    const hint = 'they were sent to mocks, and are not kept';
    return {
      deliveries,
      diagnostics: [...this.warnings, ...(this.isReal ? findings : findings.map((one) => ({ ...one, hint })))],
    };
  }
}
