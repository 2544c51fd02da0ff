import { comparatorOf } from '../../core/values/compare.js';
import { labelsOfMarking, listOfLabels, MOST_LABELS } from '../../core/batch/labels.js';
import { compilePattern } from '../../core/pattern/index.js';
import { BadValue, quote } from '../../core/diagnostics/problems.js';
import { scalarParserOf } from '../../core/values/scalar-parse.js';
import { textOf } from '../../core/values/text.js';
import type { Value } from '../../core/values/values.js';
import { LABEL } from './file-schema.js';
import { elementOf, type Property } from './ontology.js';

/** Throws BadValue. */
export type Rule = (value: Value) => void;

/** Says what is wrong with a value that is not NULL, if anything is. */
type ElementRule = (value: Value) => string | undefined;

function elementRules({ type, enum: allowed, pattern, min, max }: Property): ElementRule[] {
  const element = elementOf(type);
  const parse = scalarParserOf(element);
  const rule =
    (fits: (value: Value) => boolean, fault: string): ElementRule =>
    (value) =>
      fits(value) ? undefined : fault;
  const bound = (text: string, sign: number, fault: string): ElementRule => {
    const [limit, compare] = [parse(text), comparatorOf(element)];
    return rule((value) => !Number.isNaN(value) && sign * compare(value, limit) >= 0, `is ${fault}, ${text}`);
  };
  const rules: ElementRule[] = [];
  if (allowed) {
    const values = new Set(allowed.map(parse));
    const listed = allowed.slice(0, 20).join(', ') + (allowed.length > 20 ? '…' : '');
    rules.push(rule((value) => values.has(value), `is not one of ${listed}`));
  }
  if (pattern !== undefined) {
    const compiled = compilePattern(pattern);
    rules.push(rule((value) => compiled.test(value as string), `does not match the pattern ${pattern}`));
  }
  if (min !== undefined) rules.push(bound(min, 1, 'below the minimum'));
  if (max !== undefined) rules.push(bound(max, -1, 'above the maximum'));
  return rules;
}

/** Empty text is missing too: it would be NULL after a trip through CSV. */
const present: Rule = (value) => {
  if (value === null || value === '') throw new BadValue(`it is required, but is ${value === null ? 'NULL' : 'empty'}`);
};

export const hasValueRules = (property: Property): boolean => elementRules(property).length > 0;

/** All that a value of the property's type must satisfy, but for a link. Undefined if there is nothing. */
export function ruleOf(property: Property): Rule | undefined {
  const { required, type } = property;
  const rules = elementRules(property);
  if (rules.length === 0) return required ? present : undefined;
  const onElement: Rule = (value) => {
    if (value === null || rules.every((rule) => rule(value) === undefined)) return;
    const faults = rules.flatMap((rule) => rule(value) ?? []);
    throw new BadValue(`${quote(textOf(elementOf(type))(value))} ${faults.join(', and ')}`);
  };
  return (value) => {
    if (required) present(value);
    if (type.kind === 'ARRAY' && value !== null) (value as readonly Value[]).forEach(onElement);
    else onElement(value);
  };
}

/** NULL is a row without a marking. */
export function labelRule(): Rule {
  let last: Value = null;
  return (value) => {
    if (value === last || value === null) return;
    const marking = value as string;
    if (!marking.split(',').every((label) => LABEL.test(label))) {
      throw new BadValue(
        `${quote(marking)} is not a label, nor labels with commas between; a label has no space at either end`,
      );
    }
    if (listOfLabels(labelsOfMarking(marking)).length > MOST_LABELS) {
      throw new BadValue(`${quote(marking)} has more than ${MOST_LABELS} labels`);
    }
    last = value;
  };
}
