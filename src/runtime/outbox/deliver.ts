import type { DeliveryReport } from '../../core/diagnostics/deliveries.js';
import { type Diagnostic, diagnosticOf, Mistake } from '../../core/diagnostics/problems.js';
import { type Graph, holdsError } from '../../graph/graph.js';
import { homeOf } from '../services/services.js';
import { destinationIn, giveUpAll, giveUpRefused, skipFailed, update } from './amend.js';
import { connectionFor } from './connection.js';
import { deliveriesOfGraph, type Delivery, listDeliveries, sweep } from './delivery.js';
import { findingsOf } from './findings.js';
import { Progress } from './progress.js';
import { reportOf, sendDeliveries } from './round.js';

export interface DeliverOptions {
  readonly home?: string;
  /** Only the deliveries of this graph. Its secrets are used before the environment's. */
  readonly graph?: Graph;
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
  const chosen = all.filter(({ manifest }) => manifest.id === id);
  if (chosen.length > 0) return chosen;
  throw new Mistake('unknown-delivery', `the outbox holds no delivery ${id}`, {
    hint: '`finishline deliver --list` shows what it holds',
  });
}

/** Sends what committed runs could not. Throws only for options that are wrong. */
export async function deliver(options: DeliverOptions = {}): Promise<DeliverResult> {
  const { graph, clearance = [], signal = new AbortController().signal } = options;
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
    const outcomes = await sendDeliveries(chosen, {
      signal,
      clearance,
      retries: options.retry,
      connect: (manifest) => connectionFor(manifest, { home, signal, secrets: graph?.secrets ?? [] }),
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
