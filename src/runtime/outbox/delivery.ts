import fs from 'node:fs/promises';
import path from 'node:path';
import type { Labels } from '../../core/batch/labels.js';
import { Failure, Mistake } from '../../core/diagnostics/problems.js';
import { tryAcquire } from '../../core/disk/lock-file.js';
import { flush, ifMissing, namesIn, reasonOf, statIfPresent } from '../../core/disk/operations.js';
import { PRIVATE_FILE } from '../../core/disk/private-files.js';
import { deliveryLockOf, manifestOf, outboxOf } from './layout.js';

export const FORMAT = 1;

/** All that a later command needs to send a delivery, which therefore outlives its graph. */
export interface Manifest {
  /** Of the whole folder. */
  readonly format: number;
  readonly id: string;
  /** Higher than that of any delivery which was in the outbox when this one was committed. */
  readonly sequence: number;
  readonly run: string;
  /** `file` is relative to the home, so that a project can be moved. */
  readonly graph: { readonly name: string; readonly file: string };
  readonly node: string;
  readonly method: string;
  /** The URL as it is shown. */
  readonly url: string;
  /** A `Destination`, with references in place of secrets. */
  readonly destination: unknown;
  readonly contentType?: string;
  /** Computed headers, with references in place of secrets. Null for one that only a run of the graph can give. */
  readonly credentials: Readonly<Record<string, unknown>>;
  /** The environment variables that the references in the requests name. */
  readonly secretsInRequests: readonly string[];
  /** A digest for each of those whose value came in the rows, and so may be data that must not change with it. */
  readonly pinnedSecrets: Readonly<Record<string, string>>;
  /** A short digest of each credential that is written in the graph, by the name that its references have. */
  readonly written?: Readonly<Record<string, string>>;
  /** Random. The idempotency keys derive from it. */
  readonly seed: string;
  /** Equal for deliveries of the same requests to the same destination. */
  readonly digest: string;
  readonly labels: Labels;
  readonly rows: number;
  readonly requests: number;
  readonly segments: number;
}

/** The requests of one node in one run. */
export interface Delivery {
  readonly folder: string;
  readonly manifest: Manifest;
}

/** A kill leaves the old content or the new. */
export async function replaceFile(file: string, content: string): Promise<void> {
  await fs.writeFile(`${file}.new`, content, { mode: PRIVATE_FILE });
  await flush(`${file}.new`);
  await fs.rename(`${file}.new`, file);
}

export const writeManifest = ({ folder, manifest }: Delivery): Promise<void> =>
  replaceFile(manifestOf(folder), JSON.stringify(manifest, null, 2));

/** Nothing if it is finished. */
export async function readDelivery(folder: string): Promise<Delivery | undefined> {
  const text = await fs.readFile(manifestOf(folder), 'utf8').catch(ifMissing);
  if (text === undefined) return undefined;
  const manifest = JSON.parse(text) as Manifest;
  if (manifest.format !== FORMAT) throw new Failure('outbox', 'it is from another version of Finishline');
  return { folder, manifest };
}

/** The manifest goes first, since without its progress a delivery would start again. */
export async function removeDelivery(folder: string): Promise<void> {
  await fs.rm(manifestOf(folder), { force: true });
  await flush(folder).catch(ifMissing);
  await fs.rm(folder, { recursive: true, force: true });
}

/** Removes what a kill has left of finished deliveries. Never fails. */
export async function sweep(home: string): Promise<void> {
  const names = await namesIn(outboxOf(home)).catch(() => []);
  const remove = async (folder: string): Promise<void> => {
    // A delivery enters the outbox in one rename, so a folder without a manifest is never a new one.
    const isFinished = (await statIfPresent(folder)) && !(await statIfPresent(manifestOf(folder)));
    const release = await tryAcquire(deliveryLockOf(folder));
    try {
      if (release && isFinished) await fs.rm(folder, { recursive: true, force: true });
    } finally {
      await release?.();
    }
  };
  const ids = new Set(names.map((name) => path.parse(name).name));
  await Promise.allSettled([...ids].map((id) => remove(path.join(outboxOf(home), id))));
}

export interface OutboxContents {
  /** In the order in which they were committed. */
  readonly deliveries: readonly Delivery[];
  readonly unreadable: readonly Failure[];
}

export async function listDeliveries(home: string): Promise<OutboxContents> {
  const contents = { deliveries: [] as Delivery[], unreadable: [] as Failure[] };
  for (const name of (await namesIn(outboxOf(home))).filter((name) => !name.includes('.')).sort()) {
    const folder = path.join(outboxOf(home), name);
    try {
      const delivery = await readDelivery(folder);
      if (delivery) contents.deliveries.push(delivery);
    } catch (error) {
      const hint = `to give its rows up, delete ${folder}`;
      contents.unreadable.push(new Failure('outbox', `cannot read the delivery ${name}: ${reasonOf(error)}`, { hint }));
    }
  }
  contents.deliveries.sort((left, right) => left.manifest.sequence - right.manifest.sequence);
  return contents;
}

export const graphFileOf = ({ graph }: Manifest, home: string): string => path.resolve(home, graph.file);

/** A graph is known by its file, and by its name once no file is left in the old place. */
export async function deliveriesOfGraph(
  deliveries: readonly Delivery[],
  graph: { readonly name: string; readonly file: string },
  home: string,
): Promise<Delivery[]> {
  const own: Delivery[] = [];
  const realFile = await fs.realpath(graph.file).catch(() => graph.file);
  for (const delivery of deliveries) {
    const file = graphFileOf(delivery.manifest, home);
    const isThere = (await statIfPresent(file)) !== undefined;
    const isOwn = isThere ? (await fs.realpath(file)) === realFile : delivery.manifest.graph.name === graph.name;
    if (isOwn) own.push(delivery);
  }
  return own;
}

export function requireDelivery(all: readonly Delivery[], id: string): Delivery {
  const found = all.find(({ manifest }) => manifest.id === id);
  if (found) return found;
  throw new Mistake('unknown-delivery', `the outbox holds no delivery ${id}`, {
    hint: '`finishline deliver --list` shows what it holds',
  });
}
