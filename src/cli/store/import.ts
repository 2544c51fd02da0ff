import type { ImportOptions, PlacedDraft } from '../../objects/import/index.js';
import { printLines, type StoreFlags } from './output.js';

const DONE = { new: 'Wrote', replaced: 'Replaced', same: 'Already there:' };
const PLANNED = { new: 'Would write', replaced: 'With --force, would replace', same: 'Already there:' };

function linesOf({ name, file, state, text, remarks }: PlacedDraft, dryRun = false): string[] {
  return [
    `${(dryRun ? PLANNED : DONE)[state]} ${file} (${name})`,
    ...(dryRun && state !== 'same' ? text.trimEnd().split('\n') : []),
    ...remarks.map((remark) => `  ${remark.property === undefined ? '' : `${remark.property}: `}${remark.text}`),
  ];
}

export async function importFile(file: string, flags: StoreFlags & ImportOptions): Promise<void> {
  const { importOntologies } = await import('../../objects/import/index.js');
  const { drafts, remarks } = await importOntologies(file, flags);
  const lines = [...drafts.flatMap((draft) => linesOf(draft, flags.dryRun)), ...remarks.map((text) => `Note: ${text}`)];
  // The names are someone else's text, which must not steer the terminal.
  await printLines(
    lines.map((line) => line.replace(/\p{Cc}/gu, ' ')),
    { ...flags, output: undefined },
  );
}
