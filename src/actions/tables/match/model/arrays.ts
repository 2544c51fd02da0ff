type Numbers = Uint8Array | Uint16Array | Int32Array | Float32Array | Float64Array;

/** The array, or a longer copy, with room for `size` elements. */
export function withRoom<Kind extends Numbers>(array: Kind, size: number): Kind {
  if (size <= array.length) return array;
  const longer = new (array.constructor as new (length: number) => Kind)(Math.ceil(size * 1.5));
  longer.set(array);
  return longer;
}

/** A hash of two 32-bit numbers. */
export function mix(first: number, second: number): number {
  let hash = Math.imul(first ^ (first >>> 15), 0x85ebca6b) + second;
  hash = Math.imul(hash ^ (hash >>> 16), 0x7feb352d);
  hash = Math.imul(hash ^ (hash >>> 15), 0x846ca68b);
  return hash ^ (hash >>> 16);
}

export function hashOf(characters: Uint16Array, start: number, end: number): number {
  let hash = 0x1505;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ characters[at], 0x01000193);
  return mix(hash, end - start);
}

/** The mask of a hash table with at least `size` slots, but at most 2 to the power of `mostBits`. */
export const maskFor = (size: number, mostBits: number): number =>
  2 ** Math.min(mostBits, Math.max(12, Math.ceil(Math.log2(size + 1)))) - 1;

/** The indexes of the values that are at least `least`, greatest value first. Equal values keep their order. */
export function descending(values: Float32Array, least: number): Int32Array {
  const indexes: number[] = [];
  for (let at = 0; at < values.length; at++) if (values[at] >= least) indexes.push(at);
  return Int32Array.from(indexes.sort((first, second) => values[second] - values[first]));
}
