import { Mistake, quote } from '../../core/diagnostics/problems.js';
import { editObject, userName } from '../../runtime/store/edit.js';
import { formatStorePlan } from '../store-plan.js';
import type { StoreFlags } from './output.js';

interface Flags extends StoreFlags {
  readonly set?: readonly string[];
  readonly setNull?: readonly string[];
  readonly setEmpty?: readonly string[];
  readonly unset?: readonly string[];
  readonly reason: string;
  readonly by?: string;
  readonly dryRun?: boolean;
}

function textsOf(assignments: readonly string[]): Record<string, string> {
  const entries = assignments.map((assignment) => {
    const at = assignment.indexOf('=');
    const [name, text] = [assignment.slice(0, at), assignment.slice(at + 1)];
    if (at < 1) throw new Mistake('usage', `--set takes property=value, not ${quote(assignment)}`);
    if (text === '') {
      const hint = `--set-empty ${name} makes it the empty text, --set-null ${name} makes it NULL, and --unset ${name} takes an edit back`;
      throw new Mistake('usage', `--set ${name}= has no value`, { hint });
    }
    return [name, text];
  });
  const texts = Object.fromEntries(entries) as Record<string, string>;
  if (Object.keys(texts).length < entries.length) throw new Mistake('usage', '--set names one property twice');
  return texts;
}

export async function edit(name: string, key: readonly string[], flags: Flags): Promise<void> {
  const { set = [], setNull = [], setEmpty = [], unset = [], by, dryRun } = flags;
  if ([set, setNull, setEmpty, unset].flat().length === 0)
    throw new Mistake('usage', 'give --set, --set-null, --set-empty or --unset');
  const twice = setEmpty.find((property) => setNull.includes(property));
  if (twice !== undefined) throw new Mistake('usage', `--set-null and --set-empty both name ${quote(twice)}`);
  const blanks = [...setNull.map((property) => [property, null]), ...setEmpty.map((property) => [property, ''])];
  const { run, plans } = await editObject(name, key, {
    ...flags,
    editor: by ?? userName(),
    set: Object.fromEntries(blanks) as Record<string, '' | null>,
    setTexts: textsOf(set),
  });
  if (run === null) return console.error('There is nothing to change: its edits are like that already.');
  console.error(formatStorePlan(plans, { detailed: dryRun ?? false }));
  console.error(dryRun ? 'This was a dry run: nothing was changed.' : `The edit is run ${run}.`);
}
