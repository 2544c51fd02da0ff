import fs from 'node:fs/promises';
import path from 'node:path';
import { statIfPresent } from '../../core/disk/operations.js';

const MOST_GRAPH_BYTES = 4 * 1024 * 1024;

/** Tests and schemas lie beside graphs, and so may data of any size. */
export const mayBeGraph = (name: string, size: number): boolean =>
  /(?<!\.test|\.schema)\.jsonc?$/i.test(name) && size <= MOST_GRAPH_BYTES;

/** By its look and not by parsing, so that a graph with a mistake is not passed over. */
export const looksLikeGraph = (text: string): boolean => /"nodes"\s*:\s*\[/.test(text) && /"action"\s*:/.test(text);

/** Those directly in the folder, in the order of their names. */
export async function graphFilesIn(folder: string): Promise<string[]> {
  const files: string[] = [];
  for (const name of (await fs.readdir(folder)).filter((one) => !one.startsWith('.')).sort()) {
    const file = path.join(folder, name);
    const stats = await statIfPresent(file);
    if (stats?.isFile() && mayBeGraph(name, stats.size) && looksLikeGraph(await fs.readFile(file, 'utf8')))
      files.push(file);
  }
  return files;
}
