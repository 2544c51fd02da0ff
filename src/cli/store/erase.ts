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

function erasedLines(forgotten: Forgotten): string[] {
  const { versions, links, files, rejectedRows, reports, undeliveredRows, numbers, cache } = forgotten;
  return [
    `${counted(versions, 'version')}, with all claims, edits and origins`,
    ...ifAny(links, (count) => `the link to it in ${counted(count, 'old row')} of other objects`),
    ...files.map(({ name, records, reason }) =>
      records === undefined
        ? `the whole kept copy of ${name}: ${reason}`
        : `${counted(records, 'row')} of a kept copy of ${name}`,
    ),
    ...ifAny(rejectedRows, (count) => `${counted(count, 'rejected row')} of failed runs that may have been its own`),
    ...ifAny(reports, (count) => `what ${counted(count, 'report')} may have said of it`),
    ...ifAny(undeliveredRows, (count) => `${counted(count, 'undelivered row')} of writeHTTP`),
    ...ifAny(numbers.dropped, (count) => `${counted(count, 'key')} with a lasting number`),
    ...ifAny(
      numbers.hidden,
      (count) => `${counted(count, 'key')} that may be another thing's; a digest of each keeps its lasting number`,
    ),
    ...(cache === 'emptied' ? ['the cache of HTTP replies, all of it; see --keep-cache'] : []),
  ];
}

const UNREACHED = [
  'its sources: one that still has it brings it back at the next load',
  'output files, exports, other databases and backups',
];

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${printable(line)}`);

export async function forget(name: string, key: readonly string[], flags: Flags): Promise<void> {
  const registry = builtins();
  const forgotten = await forgetObject(name, key, { ...flags, registry, load: connectorLoader(registry) });
  if (flags.json) return printLines([JSON.stringify(forgotten)], flags);
  const lines = [
    `${flags.dryRun ? 'Would erase' : 'Erased'}, of one object of ${forgotten.ontology}:`,
    ...indented(erasedLines(forgotten)),
    ...(forgotten.left.length > 0 ? ['Left in the home:'] : []),
    ...indented(forgotten.left.map(({ what, remedy }) => `${what}: ${remedy}`)),
    'Not reached, outside the home:',
    ...indented(UNREACHED),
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
