import type { DeliveryReport } from '../../core/diagnostics/deliveries.js';
import { type Diagnostic, diagnosticOf, Mistake } from '../../core/diagnostics/problems.js';
import { type Graph, holdsError } from '../../graph/graph.js';
import { loadGraphWith, type LoadOptions } from '../../graph/load/load.js';
import type { Registry } from '../../graph/registry.js';
import { homeOf } from '../services/services.js';
import { destinationIn, giveUpAll, giveUpRefused, skipFailed, update } from './amend.js';
import { connectionFor } from './connection.js';
import {
  deliveriesOfGraph,
  type Delivery,
  graphFileOf,
  listDeliveries,
  type Manifest,
  requireDelivery,
  sweep,
} from './delivery.js';
import { findingsOf } from './findings.js';
import { Progress } from './progress.js';
import { mustFollow, reportOf, sendDeliveries, untouchedReport } from './round.js';
import { needsGraph } from './stored-secrets.js';

export interface DeliverOptions {
  readonly home?: string;
  /** Only the deliveries of this graph. Its secrets are used before the environment's. */
  readonly graph?: Graph;
  /** Without `graph`: for the graphs that are loaded for the credentials that are written in them. */
  readonly variables?: LoadOptions['variables'];
  /** Only the delivery of this id. */
  readonly id?: string;
  /** Sends nothing, and reports every refusal. */
  readonly list?: boolean;
  /** Sends refused requests too. */
  readonly retry?: boolean;
  /** First sets aside, as refused, the requests at which a delivery stopped. */
  readonly skip?: boolean;
  /** First takes the URL, the headers, the login and the pace from `graph`. */
  readonly update?: boolean;
  /** Drops these rows, and sends nothing. */
  readonly giveUp?: 'refused' | 'all';
  /** The labels of the rows about which the server's words may be shown. */
  readonly clearance?: readonly string[];
  readonly signal?: AbortSignal;
}

export interface DeliverResult {
  readonly deliveries: readonly DeliveryReport[];
  /** An error for each delivery of which rows are left that were to be sent. */
  readonly diagnostics: readonly Diagnostic[];
}

async function choose(all: readonly Delivery[], { graph, id }: DeliverOptions, home: string): Promise<Delivery[]> {
  if (id === undefined) return graph ? deliveriesOfGraph(all, graph, home) : [...all];
  return [requireDelivery(all, id)];
}

/** Taken alone, a delivery still keeps its place. */
async function waitingAheadOf(delivery: Delivery, all: readonly Delivery[]): Promise<Manifest | undefined> {
  for (const earlier of all.slice(0, all.indexOf(delivery))) {
    if (!mustFollow(untouchedReport(delivery.manifest), untouchedReport(earlier.manifest))) continue;
    if ((await Progress.read(earlier)).waiting > 0) return earlier.manifest;
  }
  return undefined;
}

/** Sends what committed runs could not. Throws only for options that are wrong. */
export async function deliver(registry: Registry, options: DeliverOptions = {}): Promise<DeliverResult> {
  const { graph, variables, clearance = [], signal = new AbortController().signal } = options;
  // Without an update, a graph need only say which it is.
  if (graph && holdsError(graph.diagnostics) && (options.update || graph.nodes.length === 0)) {
    return { deliveries: [], diagnostics: graph.diagnostics };
  }
  const home = homeOf(graph?.cwd ?? '.', options.home);
  const { deliveries: all, unreadable } = await listDeliveries(home);
  const chosen = await choose(all, options, home);
  if (options.update) {
    if (!graph) throw new Mistake('bad-option', 'an update needs the graph');
    for (const { manifest } of chosen) destinationIn(graph, manifest);
  }

  async function list(): Promise<DeliveryReport[]> {
    const reports: DeliveryReport[] = [];
    for (const one of chosen)
      reports.push(await reportOf(one, await Progress.read(one), { clearance, isDetailed: true }));
    return reports;
  }

  async function send(): Promise<DeliveryReport[]> {
    await sweep(home);
    const graphs = new Map<string, Graph>();
    for (const { manifest } of graph || options.giveUp ? [] : chosen.filter(({ manifest }) => needsGraph(manifest))) {
      graphs.set(manifest.id, await loadGraphWith(registry, graphFileOf(manifest, home), { variables }));
    }
    const ahead = options.id === undefined ? undefined : await waitingAheadOf(chosen[0], all);
    const outcomes = await sendDeliveries(chosen, {
      signal,
      clearance,
      behind: ahead?.id,
      retries: options.retry,
      connect: (manifest) => connectionFor(manifest, { home, signal, graph: graph ?? graphs.get(manifest.id) }),
      holdsBack: () => (options.giveUp ? 'this command sends nothing' : undefined),
      async prepare(delivery, progress) {
        if (options.giveUp === 'refused') await giveUpRefused(delivery, progress);
        if (options.giveUp === 'all') await giveUpAll(delivery, progress);
        if (options.skip) await skipFailed(progress);
        return options.update && graph ? update(delivery, graph) : delivery;
      },
    });
    return outcomes.map(({ report }) => report);
  }

  const deliveries = await (options.list ? list() : send());
  // Rows that are left are no fault of a command that was not to send them.
  const findings = (options.list ? [] : deliveries)
    .flatMap((delivery) => findingsOf(delivery))
    .filter(({ code }) => options.giveUp !== 'refused' || code === 'refused');
  return { deliveries, diagnostics: [...unreadable.map((one) => diagnosticOf(one)), ...findings] };
}
