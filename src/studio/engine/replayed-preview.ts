import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Graph } from '../../graph/graph.js';
import { type Preview, preview } from '../../runtime/preview.js';
import type { TaskContext } from './task.js';

const FRESH_MILLISECONDS = 5 * 60_000;

const recordings = new Map<string, { readonly file: string; readonly made: number }>();

/** A preview follows every edit, so it reuses the replies that the last one got, and spares the services. */
export async function replayedPreview(
  { options, scratch }: TaskContext,
  graph: Graph,
  port: string,
  limit: number,
): Promise<Preview> {
  const last = recordings.get(graph.file);
  if (last && Date.now() - last.made < FRESH_MILLISECONDS) {
    const replayed = await preview(graph, port, { ...options, limit, replay: last.file });
    if (!replayed.report.diagnostics.some(({ code }) => code === 'no-mock')) return replayed;
  }
  const file = path.join(scratch, `${randomUUID()}.jsonl`);
  const result = await preview(graph, port, { ...options, limit, record: file });
  if (result.report.status === 'succeeded' && fs.existsSync(file))
    recordings.set(graph.file, { file, made: Date.now() });
  return result;
}
