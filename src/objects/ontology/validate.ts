import { type Column, type StoredColumn, valuesOf } from '../../core/batch/column.js';
import { NumberColumn } from '../../core/batch/number-column.js';
import { TextColumn } from '../../core/batch/text-column.js';
import { BadValue } from '../../core/diagnostics/problems.js';
import type { Value } from '../../core/values/values.js';
import { MARKING_COLUMN, type Ontology } from './ontology.js';
import { hasValueRules, labelRule, ruleOf } from './rules.js';

/**
 * Adds the rows that break the ontology to `bad`, each with all that it breaks. The columns are those of its
 * `objectSchema`. `unmade` says, for each of them, why some of its values could not be made; these are not judged, and
 * nor are the rows that are bad already.
 */
export type Validator = (
  columns: readonly StoredColumn[],
  bad: Map<number, string>,
  unmade?: readonly ReadonlyMap<number, string>[],
) => void;

/** Calls `rule` with each value, and adds the rows at which it throws BadValue to `bad`. */
export function applyRule(
  rule: (value: Value, row: number) => void,
  subject: string,
  values: Column,
  bad: Map<number, string>,
): void {
  for (let row = 0; row < values.length; row++) {
    try {
      rule(values[row], row);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      if (!bad.has(row)) bad.set(row, `${subject}: ${error.message}`);
    }
  }
}

/** True where it shows, without making a value, that no cell is NULL or empty. */
function isFilled(column: StoredColumn): boolean {
  if (column instanceof NumberColumn) return !column.nulls.includes(1);
  if (!(column instanceof TextColumn)) return false;
  const { bounds } = column;
  for (let at = 0; at < bounds.length; at += 2) if (bounds[at] === bounds[at + 1]) return false;
  return true;
}

export function validatorOf({ name, properties }: Ontology): Validator {
  const checks = [
    ...properties.map((property) => ({
      subject: `property "${property.name}" of ${name}`,
      rule: ruleOf(property),
      isOnlyRequired: !hasValueRules(property),
    })),
    { subject: MARKING_COLUMN, rule: labelRule(), isOnlyRequired: false },
  ];
  return (columns, bad, unmade = []) => {
    const found = new Map<number, string>();
    for (const [index, { subject, rule, isOnlyRequired }] of checks.entries()) {
      const own = new Map(unmade.at(index));
      if (rule && !(isOnlyRequired && isFilled(columns[index])))
        applyRule(rule, subject, valuesOf(columns[index]), own);
      for (const [row, fault] of own) found.set(row, found.has(row) ? `${found.get(row)}; ${fault}` : fault);
    }
    for (const [row, faults] of found) if (!bad.has(row)) bad.set(row, faults);
  };
}

/** Whether a required value may come from elsewhere than the row: from the stored claim, or from another source. */
export const takesPartialRows = ({ sources }: Ontology, mode?: string): boolean =>
  sources !== undefined || mode === 'merge' || mode === 'remove';

/** What a single row must satisfy. The store judges the rest of `required` on the object. */
export const rulesForRows = (ontology: Ontology, mode?: string): Ontology =>
  takesPartialRows(ontology, mode)
    ? {
        ...ontology,
        properties: ontology.properties.map((property) => ({
          ...property,
          required: ontology.key.includes(property.name),
        })),
      }
    : ontology;
