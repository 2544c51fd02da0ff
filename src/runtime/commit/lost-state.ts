// A source that has no state gives every row, which is right in a first run. Only the target can show that it is none.
import { counted } from '../../core/diagnostics/counts.js';
import { Failure } from '../../core/diagnostics/problems.js';

const SAMPLED_ROWS = 1000;

export interface AppendedRows {
  readonly writer: string;
  /** The node without a state whose rows reach it. */
  readonly source: string;
  readonly target: string;
  /** A text for each row. */
  readonly added: AsyncIterable<string>;
  readonly held: AsyncIterable<string>;
}

/** Refuses where the first rows that are added, or the rows that the target holds, are for the most part in both. */
export async function refuseRowsHeldAlready({ writer, source, target, added, held }: AppendedRows): Promise<void> {
  const sample = new Set<string>();
  for await (const row of added) if (sample.add(row).size === SAMPLED_ROWS) break;
  const sampled = sample.size;
  if (sampled === 0) return;
  let heldRows = 0;
  for await (const row of held) {
    heldRows++;
    if (sample.delete(row) && sample.size === 0) break;
  }
  const shared = sampled - sample.size;
  if (shared === 0 || shared < Math.min(sampled, heldRows) / 2) return;
  throw new Failure(
    'lost-state',
    `the home folder keeps nothing for "${source}", so it gives every row, and ${target} already has ${shared} of the first ${counted(sampled, 'row')} that "${writer}" would add`,
    {
      hint: `run with the home folder of the earlier runs, or have the source leave the old rows out; to add them a second time, set "force": true on "${writer}"`,
    },
  );
}
