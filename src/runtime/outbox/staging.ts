import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { onDisk } from '../../core/disk/operations.js';
import { PRIVATE_FILE } from '../../core/disk/private-files.js';
import type { Labels } from '../../core/batch/labels.js';
import type { GraphNode } from '../../graph/graph.js';
import type { Destination, QueuedRequest, QueueOptions, RequestQueue } from '../../sdk/services/outbox.js';
import { concealedJson, type Secret, secretsOf } from '../services/secrets.js';
import type { Setting } from '../services/service.js';
import { type Delivery, FORMAT } from './delivery.js';
import { segmentOf } from './layout.js';
import type { RequestContent, StoredRequest } from './segments.js';
import {
  concealerOf,
  pinOf,
  secretsOfRequests,
  storedDestination,
  undeclaredIn,
  writtenPinsOf,
} from './stored-secrets.js';

const SEGMENT_CHARACTERS = 2_000_000;

export interface StagedQueue extends RequestQueue {
  /** As it is shown. */
  readonly url: string;
  /** Once it has ended. Nothing if it has no requests. */
  delivery(place: { readonly id: string; readonly sequence: number; readonly labels: Labels }): Delivery | undefined;
}

export interface StagingOptions extends QueueOptions {
  readonly setting: Setting;
  readonly node: GraphNode;
  readonly secrets: readonly Secret[];
  readonly destination: Destination;
}

const contentOf = ({ path, query, headers, body }: QueuedRequest): RequestContent => ({
  path,
  query,
  headers,
  ...(body instanceof Uint8Array ? { base64: Buffer.from(body).toString('base64') } : { text: body }),
});

/** Writes a node's requests to the run's folder. A dry run and a preview only count them. */
export function stageRequests(options: StagingOptions): StagedQueue {
  const { setting, node, contentType } = options;
  const isKept = setting.mode === 'run' || setting.mode === 'test';
  const { named, inRows } = secretsOfRequests(node, options.secrets);
  const written = undeclaredIn(node, options.secrets);
  const conceal = concealerOf([...named, ...inRows, ...written.filter(({ isInRequests }) => isInRequests)]);
  const stored = storedDestination(options.destination, node, options.secrets);
  const { url, method, headers, auth } = stored.destination as Record<string, unknown>;
  const hash = createHash('sha256').update(JSON.stringify([url, method, headers, auth]));
  const seed = randomBytes(16).toString('hex');
  const found = new Set<string>();
  const counts = { rows: 0, requests: 0, segments: 0 };
  let folder = '';
  let unwritten = '';

  async function writeSegment(): Promise<void> {
    if (unwritten === '') return;
    folder ||= await setting.folder(`outbox-${node.id}`);
    const file = segmentOf(folder, counts.segments++);
    await onDisk('write', setting.home, () => fs.writeFile(file, unwritten, { mode: PRIVATE_FILE }));
    unwritten = '';
  }

  function storedCredential([name, value]: [string, string]): [string, unknown] {
    const concealed = concealedJson(value, secretsOf(named));
    return [name, concealed === value ? null : concealed];
  }

  return {
    url: stored.url,
    async add(request) {
      const { rows, lines } = request;
      const number = counts.requests++;
      counts.rows += rows;
      if (!isKept) return;
      const [content, names] = conceal(contentOf(request));
      for (const name of names) found.add(name);
      const head: Omit<StoredRequest, 'content'> = {
        number,
        rows,
        lines: setting.secrets.mask(lines),
        secrets: names.length > 0 ? names : undefined,
      };
      const text = JSON.stringify(content);
      hash.update(text);
      unwritten += `${JSON.stringify(head).slice(0, -1)},"content":${text}}\n`;
      if (unwritten.length >= SEGMENT_CHARACTERS) await writeSegment();
    },
    end: writeSegment,
    delivery(place) {
      if (counts.requests === 0) return undefined;
      const pinned = inRows.filter(({ env }) => found.has(env));
      const manifest = {
        format: FORMAT,
        ...place,
        run: setting.run,
        graph: { name: setting.graph.name, file: path.relative(setting.home, setting.graph.file) },
        node: node.id,
        ...stored,
        contentType,
        credentials: Object.fromEntries(Object.entries(options.credentials).map(storedCredential)),
        secretsInRequests: [...found],
        pinnedSecrets: Object.fromEntries(pinned.map(({ env, value }) => [env, pinOf(seed, value)])),
        written: writtenPinsOf(seed, written),
        seed,
        digest: hash.copy().digest('hex'),
        ...counts,
      };
      return { folder, manifest };
    },
  };
}
