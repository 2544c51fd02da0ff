import { textOf } from '../../core/values/text.js';
import type { Schema } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import type { Ontology } from '../ontology/ontology.js';
import type { Hierarchy } from '../store/hierarchy.js';
import { shownText } from '../store/shown-text.js';

/** What an object goes by in a list. */
export interface ObjectName {
  /** Its own. */
  readonly ontology: string;
  readonly key: readonly Value[];
  readonly keyFields: Schema;
  readonly keyTexts: readonly string[];
  /** The value of the ontology's `title`, or else the key. */
  readonly title: string;
}

/** `index` is that of the title among the fields, or negative. */
export const titleOf = (fields: Schema, values: readonly Value[], index: number, key: readonly string[]): string =>
  (index >= 0 && shownText(fields[index].type, values[index])) || key.join(', ');

/** `values` are those of the hierarchy's properties. */
export function objectNameOf(
  { properties, key: keyFields }: Hierarchy,
  ontology: Ontology,
  values: readonly Value[],
): ObjectName {
  const key = keyFields.map((field) => values[properties.indexOf(field)]);
  const keyTexts = keyFields.map(({ type }, index) => textOf(type)(key[index]));
  const titleAt = properties.findIndex(
    ({ name, declaredBy }) => name === ontology.title && ontology.ancestry.includes(declaredBy),
  );
  const title = titleOf(properties, values, titleAt, keyTexts);
  return { ontology: ontology.name, key, keyFields, keyTexts, title };
}
