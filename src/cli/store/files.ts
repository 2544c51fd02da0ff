import { createReadStream } from 'node:fs';
import path from 'node:path';
import { formatCount } from '../../core/diagnostics/counts.js';
import { nameHint } from '../../core/diagnostics/names.js';
import { Failure, Mistake } from '../../core/diagnostics/problems.js';
import { onDisk } from '../../core/disk/operations.js';
import { formatTable } from '../../core/text/terminal-table.js';
import { type IngestedFile, listFiles, readStore } from '../../objects/read/index.js';
import { keptFileOf } from '../../objects/store/format.js';
import { deliver, printLines, type StoreFlags } from './output.js';

const SHORT_HASH = 12;

const filesOf = ({ home, clearance, signal }: StoreFlags): Promise<IngestedFile[]> =>
  readStore(home, (session) => listFiles(session, clearance), signal);

export async function files(flags: StoreFlags): Promise<void> {
  const all = await filesOf(flags);
  if (flags.json)
    return printLines(
      all.map((one) => JSON.stringify(one)),
      flags,
    );
  const rows = all.map(({ run, ontology, name, state, size, sha256, needs }) => [
    run,
    ontology,
    name,
    size === null ? '' : formatCount(size),
    [sha256?.slice(0, SHORT_HASH), state !== 'whole' && `(${state})`].filter(Boolean).join(' '),
    needs.join(', '),
  ]);
  const header = ['run', 'ontology', 'file', 'bytes', 'SHA-256', 'needs clearance'];
  return printLines([formatTable(header, rows, [false, false, false, true])], flags);
}

/** The latest file whose path is `wanted`; failing that its base name, and then the start of its hash. */
function choose(all: readonly IngestedFile[], wanted: string, run?: string): IngestedFile {
  const candidates = all.filter((one) => run === undefined || one.run === run);
  const found = [
    candidates.filter(({ name }) => name === path.normalize(wanted)),
    candidates.filter(({ name }) => path.basename(name) === wanted),
  ].find((matches) => matches.length > 0);
  const names = [...new Set((found ?? candidates).map(({ name }) => name))];
  if (found && names.length > 1) throw new Mistake('ambiguous-file', `"${wanted}" could be ${names.join(' or ')}`);
  const chosen = found?.at(-1) ?? candidates.findLast(({ sha256 }) => wanted.length >= 8 && sha256?.startsWith(wanted));
  if (chosen) return chosen;
  const message = `${run === undefined ? 'no run has' : `run ${run} has not`} ingested "${wanted}"`;
  throw new Mistake('unknown-file', message, { hint: nameHint(wanted, names, 'files') });
}

export async function file(wanted: string, flags: StoreFlags & { readonly run?: string }): Promise<void> {
  const { name, state, sha256, needs } = choose(await filesOf(flags), wanted, flags.run);
  if (sha256 === null) {
    throw new Failure(
      state,
      `"store ${state === 'pruned' ? 'prune' : 'forget'}" has erased the store's copy of ${name}`,
    );
  }
  if (needs.length > 0) {
    throw new Failure('withheld', `${name} is withheld, since it may hold marked objects`, {
      hint: `it needs --clearance ${needs.join(',')}`,
    });
  }
  if (state === 'redacted')
    console.error(`This is not ${name} as it was read: the rows of forgotten objects are gone.`);
  await onDisk('read', `the store's copy of ${name}`, () =>
    deliver(createReadStream(keptFileOf(flags.home, sha256)), flags),
  );
}
