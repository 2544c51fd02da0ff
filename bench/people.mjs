// Made-up people for matching. A person's details follow from their number, so both lists can be written apart.
import fs from 'node:fs';

const SYLLABLES = [...'bdfghklmnprstvz'].flatMap((first) =>
  ['a', 'e', 'i', 'o', 'u', 'an', 'er', 'il'].map((rest) => first + rest),
);
const KINDS = ['Road', 'Street', 'Lane', 'Avenue'];

export function randomOf(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x7feb352d);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x846ca68b);
    return ((again ^ (again >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** One of `count` words, of which the first are far commoner than the last. */
function word(random, kind, count) {
  const letters = randomOf(kind * 1_000_000 + Math.floor(random() ** 2 * count));
  const text = Array.from(
    { length: letters() < 0.3 ? 2 : 3 },
    () => SYLLABLES[Math.floor(letters() * SYLLABLES.length)],
  ).join('');
  return text[0].toUpperCase() + text.slice(1);
}

/** The name, street, town and date of birth. */
export function person(number, isSkewed) {
  const random = randomOf(-2 - number);
  const [given, surname, town] = [word(random, 1, 3000), word(random, 2, 40_000), word(random, 3, 2000)];
  return [
    `${given} ${isSkewed && random() < 0.5 ? 'Smith' : surname}`,
    `${1 + Math.floor(random() ** 2 * 200)} ${word(random, 4, 10_000)} ${KINDS[Math.floor(random() * KINDS.length)]}`,
    isSkewed && random() < 0.5 ? 'Capital' : town,
    new Date(Date.UTC(1940, 0, 1 + Math.floor(random() * 24_000))).toISOString().slice(0, 10),
  ];
}

/** As somebody else would have typed it. */
export function retyped([name, street, town, born], random) {
  function slip(text) {
    const at = Math.floor(random() * text.length);
    return random() < 0.2 ? text.slice(0, at) + (random() < 0.5 ? '' : 'e') + text.slice(at + 1) : text;
  }
  const cells = [
    slip(name).toUpperCase(),
    slip(street.replace('Street', 'St').replace('Road', 'Rd')),
    slip(town),
    born,
  ];
  return cells.map((cell, column) => (column > 0 && random() < 0.05 ? '' : cell));
}

export function writePeople(file, { rows, isRight, isSkewed }) {
  const random = randomOf(7);
  const lines = Array.from({ length: rows }, (_, row) => {
    const number = isRight ? rows / 4 + ((row * 7919) % rows) : row;
    const cells = person(number, isSkewed);
    return `${number},${(isRight ? retyped(cells, random) : cells).join()}\n`;
  });
  fs.writeFileSync(file, `id,name,street,town,born\n${lines.join('')}`);
}
