import { type Mark, marksOf, trailOf } from '../../core/batch/trails.js';
import { escapeRegExp } from '../../core/text/regexp.js';

// The trails of one write mostly differ only in their numbers. So its recipe keeps each shape once, and a claim keeps the
// index of the shape and the numbers: "0 517". A number with a sign counts from the claim's own line, which makes many
// claims alike. A stored trail that starts with a comma is spelt out.

/** A trail with 1 for each of its numbers. */
export type Shape = readonly Mark[];

/** Lines and counts are the numbers that follow a text. */
const NUMBER = /(?<=",)([1-9]\d{0,14})(?!\d)/g;
/** In characters, for all shapes of a write, since the recipe is read for each claim that is shown. */
const ROOM = 2 ** 16;
const LONGEST = 4000;
/** How many of the first shapes have a pattern, which is far quicker than taking a trail apart. */
const MOST_PATTERNS = 8;

export class Shapes {
  readonly all: Shape[] = [];
  private readonly indexes = new Map<string, number>();
  private readonly patterns: RegExp[] = [];
  private room = ROOM;
  /** For each number of the last trail, whether it was near its claim's line. */
  private readonly wasNear: boolean[] = [];

  /** Undefined for a trail of a new shape, if there is no room for that or `mayShare` refuses the trail. */
  shortened(trail: string, line: number, mayShare: (trail: string) => boolean): string | undefined {
    for (let index = 0; index < this.patterns.length; index++) {
      const found = this.patterns[index].exec(trail);
      if (!found) continue;
      let text = String(index);
      for (let at = 1; at < found.length; at++) text += this.numberText(found[at], at - 1, line);
      return text;
    }
    let [numbers, place] = ['', 0];
    const key = trail.replace(NUMBER, (digits) => {
      numbers += this.numberText(digits, place++, line);
      return '1';
    });
    if (!this.indexes.has(key)) {
      if (key.length > Math.min(this.room, LONGEST) || !mayShare(trail)) return undefined;
      this.add(key);
    }
    return `${this.indexes.get(key)}${numbers}`;
  }

  /** One that is near only by chance gets no sign, since every rare text makes all the others take more room. */
  private numberText(digits: string, place: number, line: number): string {
    const distance = Number(digits) - line;
    const isInStep = this.wasNear[place];
    this.wasNear[place] = digits.length > 2 && Math.abs(distance) < 100;
    if (!isInStep || !this.wasNear[place]) return ` ${digits}`;
    return distance < 0 ? ` ${distance}` : ` +${distance}`;
  }

  private add(key: string): void {
    this.room -= key.length;
    this.indexes.set(key, this.all.push(marksOf(key)) - 1);
    if (this.patterns.length === MOST_PATTERNS) return;
    const parts = key.split(NUMBER).map((part, at) => (at % 2 === 0 ? escapeRegExp(part) : NUMBER.source));
    this.patterns.push(new RegExp(`^${parts.join('')}$`));
  }
}

/** The trail that is stored as this text, with a claim from that line. */
export function wholeTrail(stored: string, line: number, shapes: readonly Shape[] = []): string {
  if (stored === '' || stored.startsWith(',')) return stored;
  const [index, ...texts] = stored.split(' ');
  const numbers = texts.map((text) => Number(text) + (/^[+-]/.test(text) ? line : 0));
  return trailOf(shapes[Number(index)]).replace(NUMBER, () => String(numbers.shift()));
}
