import { unaccent } from '../../core/text/fold.js';

/**
 * For each name one that programs can use: `PoiCinema` for POI-CINEMA. With any of the `suffixes` it differs from
 * all the others, and from those that are `taken`.
 */
export function typeNamesOf(
  names: readonly string[],
  taken: readonly string[],
  suffixes: readonly string[] = [],
): string[] {
  const used = new Set(taken.map((name) => name.toLowerCase()));
  const formsOf = (name: string): string[] => ['', ...suffixes].map((suffix) => (name + suffix).toLowerCase());
  const capitalised = (word: string): string =>
    word[0].toUpperCase() + (word === word.toUpperCase() ? word.slice(1).toLowerCase() : word.slice(1));
  return names.map((name) => {
    const words = (unaccent(name).match(/[A-Za-z0-9]+/g) ?? []).map(capitalised).join('');
    const base = /^[A-Z]/.test(words) ? words : `Named${words}`;
    let free = base;
    for (let number = 2; formsOf(free).some((form) => used.has(form)); number++) free = `${base}${number}`;
    for (const form of formsOf(free)) used.add(form);
    return free;
  });
}
