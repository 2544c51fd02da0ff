// The ways in which a user can change a delivery that does not get through.
import { Mistake } from '../../core/diagnostics/problems.js';
import type { Graph, GraphNode } from '../../graph/graph.js';
import { findAction } from '../../graph/registry.js';
import type { Destination } from '../../sdk/services/outbox.js';
import { type Delivery, type Manifest, removeDelivery, writeManifest } from './delivery.js';
import { segmentOf } from './layout.js';
import type { Progress } from './progress.js';
import { prune, readSegment } from './segments.js';
import { storedDestination, undeclaredIn, writtenPinsOf } from './stored-secrets.js';

/** Sets aside, as refused, the requests at which the delivery stopped. */
export async function skipFailed(progress: Progress): Promise<void> {
  for await (const entry of progress.entriesOf('failed')) progress.record({ ...entry, state: 'refused' });
}

export async function giveUpRefused({ folder, manifest }: Delivery, progress: Progress): Promise<void> {
  for await (const { request, rows } of progress.entriesOf('refused')) {
    progress.record({ request, state: 'given-up', rows });
  }
  for (let segment = 0; segment < manifest.segments; segment++) {
    const file = segmentOf(folder, segment);
    await prune(file, await readSegment(file), progress);
  }
}

/** Reads no request, so that a delivery whose files are damaged can be given up too. */
export async function giveUpAll({ folder }: Delivery, progress: Progress): Promise<void> {
  await removeDelivery(folder);
  progress.giveUpAll();
}

const placeholdersOf = (url: string): string => [...new Set(url.match(/\{[^{}]+\}/g))].sort().join(', ');

/** Where the delivery's node would send its rows now. Throws a Mistake where they cannot go there. */
export function destinationIn(graph: Graph, { id, node: nodeId, url }: Manifest): Destination {
  const node = graph.nodes.find((one) => one.id === nodeId);
  const action = node && findAction(graph.registry, node.action);
  if (!node || !action?.destination) {
    throw new Mistake('unknown-node', `"${graph.name}" has no node "${nodeId}" that delivers rows`, {
      hint: `the delivery ${id} is that node's: give the node its id back for this command`,
    });
  }
  const destination = action.destination(action.params.parse(node.params));
  if (placeholdersOf(destination.url.split('?')[0]) !== placeholdersOf(url)) {
    throw new Mistake('invalid-url', `the URL of "${nodeId}" has other path parameters than the delivery ${id}`, {
      hint: `its rows have values for ${placeholdersOf(url) || 'none'}`,
    });
  }
  return destination;
}

/** The requests and their idempotency keys stay as they are. */
export async function update({ folder, manifest }: Delivery, graph: Graph): Promise<Delivery> {
  const destination = destinationIn(graph, manifest);
  const isReplaced = (name: string): boolean =>
    Object.hasOwn(destination.headers, name) || (name === 'authorization' && destination.auth !== undefined);
  const credentials = Object.fromEntries(Object.entries(manifest.credentials).filter(([name]) => !isReplaced(name)));
  const node = graph.nodes.find(({ id }) => id === manifest.node) as GraphNode;
  const stored = storedDestination(destination, node, graph.secrets);
  const written = { ...manifest.written, ...writtenPinsOf(manifest.seed, undeclaredIn(node, graph.secrets)) };
  const updated = { folder, manifest: { ...manifest, ...stored, credentials, written } };
  await writeManifest(updated);
  return updated;
}
