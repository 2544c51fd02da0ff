import { BadValue, Mistake } from '../../core/diagnostics/problems.js';
import { scalarParserOf } from '../../core/values/scalar-parse.js';
import type { TypedValue } from '../../engine/index.js';
import type { Hierarchy } from '../store/hierarchy.js';

export interface KeyFilter {
  /** A condition on the key's columns. */
  readonly sql: string;
  readonly parameters: readonly TypedValue[];
}

/** `given` has one text for each part of the key, or one with commas between the parts, as messages show a key. */
export function keyFilterOf({ key }: Hierarchy, given: readonly string[]): KeyFilter {
  const texts = given.length === 1 && key.length > 1 ? given[0].split(/, ?/) : given;
  if (texts.length !== key.length) {
    const names = key.map(({ name }) => name).join(', ');
    throw new Mistake('bad-key', `give one value for each property of the key (${names}), not ${texts.length}`);
  }
  const parameters = key.map(({ name, type }, index) => {
    try {
      return { type, value: scalarParserOf(type, true)(texts[index]) };
    } catch (error) {
      throw error instanceof BadValue ? new Mistake('bad-key', `the key "${name}": ${error.message}`) : error;
    }
  });
  return { sql: key.map(({ column }, index) => `${column} = $${index + 1}`).join(' AND '), parameters };
}
