import { maskFor, withRoom } from './arrays.js';
import type { Pace } from './pace.js';
import type { Lists, Pairs, Records } from './records.js';
import { SearchKeys } from './search-keys.js';

/** Each record gets its share of about this many candidates, within the bounds below. */
const CANDIDATES = 300_000;
const [FEWEST_EACH, MOST_EACH] = [5, 20];

/** The keys of bucket `n` are the entries from `starts[n]` up to `starts[n + 1]`. */
interface Index {
  readonly mask: number;
  readonly starts: Int32Array;
  /** Two numbers each: the record; then the key's hash, with its weight in place of the lowest byte. */
  readonly entries: Int32Array;
}

async function indexOf(keys: SearchKeys, start: number, end: number, pace: Pace): Promise<Index> {
  let [hashes, weights] = [new Int32Array(1024), new Uint8Array(1024)];
  const firsts = new Int32Array(end - start + 1);
  let size = 0;
  await pace.each(end - start, 0.08, (at) => {
    keys.read(start + at);
    hashes = withRoom(hashes, size + keys.size);
    weights = withRoom(weights, size + keys.size);
    for (let key = 0; key < keys.size; key++) {
      hashes[size] = keys.hashes[key];
      weights[size++] = Math.ceil(keys.weights[key] * 255);
    }
    firsts[at + 1] = size;
  });
  const mask = maskFor(size, 24);
  const [starts, entries] = [new Int32Array(mask + 3), new Int32Array(2 * size)];
  await pace.each(size, 0.01, (at) => void starts[(hashes[at] & mask) + 2]++);
  for (let bucket = 2; bucket < starts.length; bucket++) starts[bucket] += starts[bucket - 1];
  await pace.each(end - start, 0.02, (record) => {
    for (let at = firsts[record]; at < firsts[record + 1]; at++) {
      const entry = 2 * starts[(hashes[at] & mask) + 1]++;
      entries[entry] = start + record;
      entries[entry + 1] = (hashes[at] & ~255) | weights[at];
    }
  });
  return { mask, starts, entries };
}

/** For each record of one list, the few of the other with which it shares the most and the rarest keys. */
export async function findCandidates(
  lists: Lists,
  records: Records,
  asksLeft: boolean,
  pace: Pace,
  { mostEach, allRecords } = { mostEach: MOST_EACH, allRecords: records.size },
): Promise<Pairs> {
  const { size, leftEnd, rightStart, isOneList, groups } = records;
  const [askStart, askEnd, start, end] = asksLeft ? [0, leftEnd, rightStart, size] : [rightStart, size, 0, leftEnd];
  const keys = new SearchKeys(lists, records, allRecords);
  await keys.countTokens(pace, 0.08);
  const { mask, starts, entries } = await indexOf(keys, start, end, pace);

  const asking = askEnd - askStart;
  const each = Math.min(mostEach, Math.max(FEWEST_EACH, Math.floor(CANDIDATES / asking)));
  // A key that more records share says little, and following it would take the square of their number.
  const longest = 2 * keys.rare;
  const [askers, found, firsts] = [
    new Int32Array(asking * each),
    new Int32Array(asking * each),
    new Int32Array(asking + 1),
  ];
  const [scores, touched] = [new Float32Array(size), new Int32Array(end - start)];
  const [best, bestScores] = [new Int32Array(each), new Float32Array(each)];
  let count = 0;

  function scoreSharers(record: number): number {
    let sharers = 0;
    keys.read(record);
    for (let key = 0; key < keys.size; key++) {
      const hash = keys.hashes[key];
      const [from, to] = [starts[hash & mask], starts[(hash & mask) + 1]];
      if (to === from || to - from > longest) continue;
      const weight = keys.weights[key] * Math.log(1 + (end - start) / (to - from));
      for (let entry = 2 * from; entry < 2 * to; entry += 2) {
        if ((entries[entry + 1] ^ hash) >>> 8 !== 0) continue;
        const other = entries[entry];
        if (scores[other] === 0) touched[sharers++] = other;
        scores[other] += weight * (entries[entry + 1] & 255);
      }
    }
    return sharers;
  }

  function hasFound(record: number, other: number): boolean {
    for (let at = firsts[record]; at < firsts[record + 1]; at++) if (found[at] === other) return true;
    return false;
  }

  await pace.each(asking, 0.22, (place) => {
    const record = askStart + place;
    let kept = 0;
    for (let sharer = scoreSharers(record) - 1; sharer >= 0; sharer--) {
      const other = touched[sharer];
      const score = scores[other];
      scores[other] = 0;
      if ((kept === each && score <= bestScores[each - 1]) || other === record) continue;
      if (groups[other] !== groups[record]) continue;
      let at = Math.min(kept, each - 1);
      for (; at > 0 && bestScores[at - 1] < score; at--) {
        best[at] = best[at - 1];
        bestScores[at] = bestScores[at - 1];
      }
      best[at] = other;
      bestScores[at] = score;
      kept = Math.min(kept + 1, each);
    }
    for (let at = 0; at < kept; at++) {
      if (isOneList && best[at] < record && hasFound(best[at], record)) continue;
      askers[count] = record;
      found[count++] = best[at];
    }
    firsts[place + 1] = count;
  });
  const [lefts, rights] = asksLeft ? [askers, found] : [found, askers];
  return { size: count, lefts: lefts.subarray(0, count), rights: rights.subarray(0, count) };
}
