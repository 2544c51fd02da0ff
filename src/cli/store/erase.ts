import { builtins } from '../../builtins.js';
import { counted } from '../../core/diagnostics/counts.js';
import { printable } from '../../core/text/terminal-table.js';
import { forget as forgetObject, type Forgotten } from '../../runtime/erase/forget.js';
import { prune as pruneStore } from '../../runtime/erase/prune.js';
import { connectorLoader } from '../../runtime/services/connectors.js';
import { printLines, type StoreFlags } from './output.js';

interface Flags extends StoreFlags {
  readonly dryRun?: boolean;
}

const DRY_RUN = 'This was a dry run: nothing was changed.';

const ifAny = (count: number, line: (count: number) => string): string[] => (count > 0 ? [line(count)] : []);

function erasedLines({ versions, links, files, rejectedRows, reports, numbers, cache }: Forgotten): string[] {
  return [
    `${counted(versions, 'version')}, with all claims, edits and origins`,
    ...ifAny(links, (count) => `the link to it in ${counted(count, 'old row')} of other objects`),
    ...files.map(({ name, records, reason }) =>
      records === undefined
        ? `the whole kept copy of ${name}: ${reason}`
        : `${counted(records, 'row')} of a kept copy of ${name}`,
    ),
    ...ifAny(rejectedRows, (count) => `${counted(count, 'rejected row')} of failed runs`),
    ...ifAny(reports, (count) => `what ${counted(count, 'report')} said of it`),
    ...ifAny(numbers.dropped, (count) => `${counted(count, 'lasting number')} of InsertKey`),
    ...ifAny(
      numbers.hidden,
      (count) => `${counted(count, 'key')} of InsertKey that may be another thing's; a digest keeps its number`,
    ),
    ...(cache === 'emptied' ? ['the cache of HTTP replies, all of it; see --keep-cache'] : []),
  ];
}

function unreachedLines({ cache, deliveries, states }: Forgotten): string[] {
  return [
    'its sources: one that still has it brings it back at the next load',
    'output files, exports, other databases and backups',
    ...(cache === 'kept' ? ['the cache of HTTP replies'] : []),
    ...deliveries.map(
      (id) =>
        `the undelivered requests ${id}: send them with "deliver", or drop them with "deliver ${id} --give-up-all"`,
    ),
    ...states.map((file) => `${file}, which mentions it; without that file, its node starts afresh`),
  ];
}

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${printable(line)}`);

export async function forget(name: string, key: readonly string[], flags: Flags): Promise<void> {
  const registry = builtins();
  const forgotten = await forgetObject(name, key, { ...flags, registry, load: connectorLoader(registry) });
  if (flags.json) return printLines([JSON.stringify(forgotten)], flags);
  const lines = [
    `${flags.dryRun ? 'Would erase' : 'Erased'}, of one object of ${forgotten.ontology}:`,
    ...indented(erasedLines(forgotten)),
    'Not reached:',
    ...indented(unreachedLines(forgotten)),
    ...(flags.dryRun ? [DRY_RUN] : []),
  ];
  console.error(lines.join('\n'));
}

export async function prune(flags: Flags & { readonly before: string }): Promise<void> {
  const pruned = await pruneStore(flags.before, { ...flags, load: connectorLoader(builtins()) });
  const { versions, files } = pruned;
  if (flags.json) return printLines([JSON.stringify(pruned)], flags);
  if (versions + files.length === 0) return console.error(`There is nothing to prune before run ${flags.before}.`);
  const lines = [
    `${flags.dryRun ? 'Would erase' : 'Erased'} ${counted(versions, 'old version')} and ${counted(files.length, 'kept file')}.`,
    ...indented([...new Set(files)]),
    flags.dryRun ? DRY_RUN : `The store's past starts with what run ${flags.before} left.`,
  ];
  console.error(lines.join('\n'));
}
