import { createHash } from 'node:crypto';
import { Failure, type NodeState } from '../../sdk/index.js';
import { formatCount } from '../../sdk/values.js';

const FORMAT = 1;
// They are all held in memory.
const MOST_KEYS = 10_000_000;

// Sets a digest apart from the keys that are kept as they are.
const DIGEST = '\0sha256:';

const digestOf = (key: string): string => DIGEST + createHash('sha256').update(key).digest('hex');

interface SavedNumbers {
  readonly format: number;
  readonly next: number;
  readonly keys: readonly string[];
  readonly numbers: readonly number[];
}

export interface KeyNumbers {
  numberOf(key: string): number;
  save(): Promise<void>;
}

export function describeKeyNumbers(text: string): string {
  const { keys, next } = JSON.parse(text) as Partial<SavedNumbers>;
  return `the numbers of ${formatCount(keys?.length ?? 0)} keys; the next is ${next}`;
}

/** The numbers that earlier runs of a node gave to its keys. */
export async function openKeyNumbers(state: NodeState, start: number): Promise<KeyNumbers> {
  const text = await state.read();
  const saved: SavedNumbers =
    text === undefined ? { format: FORMAT, next: start, keys: [], numbers: [] } : (JSON.parse(text) as SavedNumbers);
  if (saved.format !== FORMAT || !Array.isArray(saved.keys)) {
    throw new Failure(
      'state-format',
      'what the home folder keeps for this node is not in a format that this version knows',
      {
        hint: 'use a newer Finishline, or set "state" to a new name to start afresh',
      },
    );
  }
  const numbers = new Map<string, number>();
  const keptAs = (key: string): string => (!key.startsWith(DIGEST) && state.holdsSecret(key) ? digestOf(key) : key);
  saved.keys.forEach((key, index) => numbers.set(keptAs(key), saved.numbers[index]));
  const hadSecrets = saved.keys.some((key) => !numbers.has(key));
  // A key keeps its number when its secret has been changed for another, and is a secret no more.
  let hasDigests = hadSecrets || saved.keys.some((key) => key.startsWith(DIGEST));
  let next = Math.max(saved.next, start);
  return {
    numberOf(key) {
      const number = numbers.get(key) ?? (hasDigests ? numbers.get(digestOf(key)) : undefined);
      if (number !== undefined) return number;
      if (numbers.size >= MOST_KEYS) {
        throw new Failure('limit', `the node has reached its limit of ${formatCount(MOST_KEYS)} lasting keys`, {
          hint: 'number the rows without "by", or use the key itself',
        });
      }
      const kept = keptAs(key);
      hasDigests ||= kept !== key;
      numbers.set(kept, next);
      return next++;
    },
    async save() {
      if (numbers.size === saved.keys.length && !hadSecrets) return;
      await state.write(
        JSON.stringify({ format: FORMAT, next, keys: [...numbers.keys()], numbers: [...numbers.values()] }),
      );
    },
  };
}
