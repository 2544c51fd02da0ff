import { linesOf } from '../../core/disk/append.js';
import { isGzipName } from '../../core/disk/gzip.js';
import { onDisk } from '../../core/disk/operations.js';
import { refuseRowsHeldAlready } from '../commit/lost-state.js';
import type { Part } from './targets.js';

/** A JSON line that was written before its source gained a field lacks that field's null. */
async function* withoutNulls(lines: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const line of lines) yield line.replace(/,"[^"]*":null/g, '');
}

/** `existing` is the local copy of a remote target. */
export async function refuseLinesHeldAlready(parts: readonly Part[], existing = parts[0].target): Promise<void> {
  for (const { node, label, path, file, header = '' } of parts.every(({ append }) => append) ? parts : []) {
    const source = node.sourceWithoutState();
    if (source === undefined) continue;
    const kind = { label, isPacked: isGzipName(path) };
    const [added, held] = [linesOf(file, kind), linesOf(existing, kind, header === '' ? 0 : 1)].map(withoutNulls);
    await onDisk('read', label, () => refuseRowsHeldAlready({ writer: node.id, source, target: label, added, held }));
  }
}
