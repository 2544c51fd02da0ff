import { formatCount } from '../../data/counts.js';
import { Failure, type NodeState } from '../../plugin/index.js';

const FORMAT = 1;
// They are all held in memory.
const MOST_KEYS = 10_000_000;

interface Saved {
  readonly format: number;
  readonly next: number;
  readonly keys: readonly string[];
  readonly numbers: readonly number[];
}

export interface KeyNumbers {
  numberOf(key: string): number;
  save(): Promise<void>;
}

/** The numbers that earlier runs of a node gave to its keys. */
export async function openKeyNumbers(state: NodeState, start: number): Promise<KeyNumbers> {
  const text = await state.read();
  const saved: Saved =
    text === undefined ? { format: FORMAT, next: start, keys: [], numbers: [] } : (JSON.parse(text) as Saved);
  if (saved.format !== FORMAT || !Array.isArray(saved.keys)) {
    throw new Failure(
      'state-format',
      'what the home folder keeps for this node is not in a format that this version knows',
      {
        hint: 'use a newer Finishline, or give the node another id to start anew',
      },
    );
  }
  const numbers = new Map<string, number>();
  saved.keys.forEach((key, index) => numbers.set(key, saved.numbers[index]));
  let next = Math.max(saved.next, start);
  return {
    numberOf(key) {
      const number = numbers.get(key);
      if (number !== undefined) return number;
      if (numbers.size >= MOST_KEYS) {
        throw new Failure('limit', `the node has reached its limit of ${formatCount(MOST_KEYS)} lasting keys`, {
          hint: 'number the rows without "by", or use the key itself',
        });
      }
      numbers.set(key, next);
      return next++;
    },
    async save() {
      if (numbers.size === saved.keys.length) return;
      await state.write(
        JSON.stringify({ format: FORMAT, next, keys: [...numbers.keys()], numbers: [...numbers.values()] }),
      );
    },
  };
}
