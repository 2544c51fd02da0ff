import { limits } from '../data/limits.js';
import { BadValue } from '../data/problems.js';

export function checkElements(count: number): void {
  if (count <= limits.generatedElements) return;
  throw new BadValue(`an array of ${count} elements is past the limit of ${limits.generatedElements}`);
}

export function checkCharacters(count: number): void {
  if (count <= limits.generatedCharacters) return;
  throw new BadValue(`a text of ${count} characters is past the limit of ${limits.generatedCharacters}`);
}
