import { type DataType, type Field, formatType, isNumeric, Mistake, type ParamPath } from '../../../sdk/index.js';
import type { Comparison } from './model/column-values.js';

/** A column to compare. Each list has one element for each input. */
export interface ComparedColumn {
  /** For people: its name, or both where they differ. */
  readonly label: string;
  readonly comparison: Comparison;
  readonly indexes: readonly number[];
}

function comparisonOf(types: readonly DataType[]): Comparison | undefined {
  const kinds = types.map(({ kind }) => kind);
  const allAre = (...wanted: string[]): boolean => kinds.every((kind) => wanted.includes(kind));
  if (kinds.includes('GEOPOINT')) return allAre('GEOPOINT') ? 'point' : undefined;
  if (allAre('INT')) return 'integer';
  if (types.every(isNumeric) || allAre('TIMESTAMP')) return 'number';
  if (allAre('DATE', 'TIMESTAMP')) return 'date';
  return allAre('BOOLEAN', 'BINARY') ? 'exact' : 'text';
}

export function comparedColumn(fields: readonly Field[], indexes: readonly number[], param: ParamPath): ComparedColumn {
  const comparison = comparisonOf(fields.map(({ type }) => type).filter(({ kind }) => kind !== 'NULL'));
  if (comparison) return { label: [...new Set(fields.map(({ name }) => name))].join(' / '), comparison, indexes };
  const [left, right] = fields.map(({ name, type }) => ({ name, type: formatType(type) }));
  throw new Mistake(
    'key-types-differ',
    `"${left.name}" on the left is ${left.type} and "${right.name}" on the right is ${right.type}`,
    { param, hint: 'a point can only be compared with a point: make one with GEOPOINT(latitude, longitude)' },
  );
}

/** A column that is named twice would count twice. */
export function refuseRepeats(columns: readonly ComparedColumn[], param: string): void {
  const repeated = columns.find(({ label }, at) => columns.findIndex((other) => other.label === label) < at);
  if (repeated) throw new Mistake('repeated-column', `"${repeated.label}" is named twice`, { param: [param] });
}
