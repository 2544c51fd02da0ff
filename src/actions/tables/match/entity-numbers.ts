import { createHash } from 'node:crypto';
import { Failure, type NodeState } from '../../../sdk/index.js';
import type { Entities } from './model/entities.js';
import type { Pace } from './model/pace.js';

const FORMAT = 'entities 1';

interface Saved {
  readonly format: string;
  readonly next: number;
  /** Each starts with the number of its input. Those of the last run come first, and among them the oldest. */
  readonly keys: readonly string[];
  readonly numbers: readonly number[];
}

async function readSaved(state: NodeState): Promise<Saved> {
  const text = await state.read();
  const saved = text === undefined ? { format: FORMAT, next: 1, keys: [], numbers: [] } : (JSON.parse(text) as Saved);
  if (saved.format === FORMAT) return saved;
  throw new Failure('state-format', 'what the home folder keeps for this node is not a list of entity numbers', {
    hint: 'set "state" to a name that no other kind of node uses',
  });
}

/** Gives each row its entity's number. Entities that `ofRoots` lacks are numbered from `next` on, as they appear. */
function numberRows(entities: Entities, ofRoots: Float64Array, next: number): { numbers: Float64Array; next: number } {
  const numbers = ofRoots.map((_, row) => (ofRoots[entities.rootOf(row)] ||= next++));
  return { numbers, next };
}

export const freshNumbers = (entities: Entities): Float64Array =>
  numberRows(entities, new Float64Array(entities.rows), 1).numbers;

/**
 * The numbers that entities inherit, by their roots. Where an entity has split, its number goes to the part with most of
 * its rows. Where several have merged, the result keeps the lowest.
 */
async function inherited(saved: Saved, rows: Int32Array, entities: Entities, pace: Pace): Promise<Float64Array> {
  const votes = new Map<number, number>();
  const voteOf = (at: number): number => saved.numbers[at] * entities.rows + entities.rootOf(rows[at]);
  await pace.each(rows.length, 0, (at) => {
    if (rows[at] >= 0) votes.set(voteOf(at), (votes.get(voteOf(at)) ?? 0) + 1);
  });
  const [heirs, mostVotes] = [new Int32Array(saved.next), new Int32Array(saved.next)];
  await pace.each(rows.length, 0, (at) => {
    const [number, count] = [saved.numbers[at], rows[at] < 0 ? 0 : (votes.get(voteOf(at)) as number)];
    if (count > mostVotes[number]) [heirs[number], mostVotes[number]] = [entities.rootOf(rows[at]), count];
  });
  const ofRoots = new Float64Array(entities.rows);
  for (let number = 1; number < saved.next; number++) if (mostVotes[number] > 0) ofRoots[heirs[number]] ||= number;
  return ofRoots;
}

/** Each row's entity number, which is the one of earlier runs where it can be. The state changes at the finish line. */
export async function lastingNumbers(
  entities: Entities,
  rowsByKey: readonly ReadonlyMap<string, number>[],
  state: NodeState,
  pace: Pace,
): Promise<Float64Array> {
  const saved = await readSaved(state);
  const places = new Map<string, number>();
  await pace.each(saved.keys.length, 0, (at) => void places.set(saved.keys[at], at));
  const digestOf = (input: number, key: string): string => `${input}#${createHash('sha256').update(key).digest('hex')}`;
  const hasDigests = saved.keys.some((key) => key[1] === '#');

  const [keysOfRows, rowsOfSaved] = [new Array<string>(entities.rows), new Int32Array(saved.keys.length).fill(-1)];
  const newRows: number[] = [];
  for (const [input, rows] of rowsByKey.entries()) {
    const entries = rows.entries();
    await pace.each(rows.size, 0, () => {
      const [key, row] = entries.next().value as [string, number];
      keysOfRows[row] = state.holdsSecret(key) ? digestOf(input, key) : `${input}:${key}`;
      const place = places.get(`${input}:${key}`) ?? (hasDigests ? places.get(digestOf(input, key)) : undefined);
      if (place === undefined) newRows.push(row);
      else rowsOfSaved[place] = row;
    });
  }
  const { numbers, next } = numberRows(entities, await inherited(saved, rowsOfSaved, entities, pace), saved.next);

  // A row that is away keeps its number, in case it comes back.
  const present = [...rowsOfSaved.filter((row) => row >= 0), ...newRows];
  const isAway = (_: unknown, at: number): boolean => rowsOfSaved[at] < 0;
  const text = JSON.stringify({
    format: FORMAT,
    next,
    keys: present.map((row) => keysOfRows[row]).concat(saved.keys.filter(isAway)),
    numbers: present.map((row) => numbers[row]).concat(saved.numbers.filter(isAway)),
  } satisfies Saved);
  await state.write(text);
  return numbers;
}
