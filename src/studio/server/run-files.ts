import fs from 'node:fs/promises';
import type { RunFile } from '../engine/task.js';

/** The names of those that are gone, or have changed since the run took them. */
export async function changedAmong(files: readonly RunFile[]): Promise<string[]> {
  const changed = await Promise.all(
    files.map(async ({ file, name, since }) => {
      const stats = await fs.stat(file).catch(() => undefined);
      return !stats || stats.ctimeMs > since ? [name] : [];
    }),
  );
  return [...new Set(changed.flat())];
}
