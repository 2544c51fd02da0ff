import { type Batch, withColumns } from '../../core/batch/batch.js';
import { type StoredColumn, storedColumns, valuesOf } from '../../core/batch/column.js';
import { labelsOfMarking, markingOfLabels } from '../../core/batch/labels.js';
import { closestName, findField, namesOf } from '../../core/diagnostics/names.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import { fromJson, parseJson } from '../../core/json/index.js';
import { coercionOf, type Conversion, isNested, unchanged } from '../../core/values/cast.js';
import { type DataType, formatType, type Schema } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import { MARKING_COLUMN, objectSchema, type Ontology } from './ontology.js';
import { applyRule, validatorOf } from './validate.js';

/** Gives a row of the `objectSchema` for each row, and adds to `bad` those that are no valid object. */
export type Conformer = (batch: Batch, bad: Map<number, string>) => Batch;

export interface ConformOptions {
  /** What messages call the rows, such as a file's name. */
  readonly subject: string;
  /** Columns that are no property are left out, and not refused. */
  readonly ignoresOthers: boolean;
  /** Only the columns of the key are taken. */
  readonly isKeyOnly?: boolean;
}

/** A conversion that loses nothing, if there is one. Text for a nested type is read as JSON, as files hold it. */
export function conversionOf(from: DataType, to: DataType): Conversion | undefined {
  if (from.kind !== 'STRING' || !isNested(to)) return coercionOf(from, to);
  const read = fromJson(to, true);
  return (value) => (value === null ? null : read(parseJson(value as string)));
}

/** One set of labels has one spelling in the store. */
function sortedMarkings(column: StoredColumn): StoredColumn {
  const markings = valuesOf(column);
  const isSeveral = (marking: Value): marking is string => typeof marking === 'string' && marking.includes(',');
  if (!markings.some(isSeveral)) return column;
  return markings.map((marking) => (isSeveral(marking) ? markingOfLabels(labelsOfMarking(marking)) : marking));
}

/** For each column of the `objectSchema`, the column of `input` that fills it, or -1. Throws a Mistake. */
function matchColumns(
  input: Schema,
  ontology: Ontology,
  { subject, ignoresOthers, isKeyOnly }: ConformOptions,
): number[] {
  const wanted = objectSchema(ontology);
  const sources = wanted.map(({ name }) => (isKeyOnly && !ontology.key.includes(name) ? -1 : findField(input, name)));
  const unused = namesOf(input).filter((_, index) => !sources.includes(index));
  const lacking = ontology.properties.find(({ required }, index) => required && sources[index] < 0);
  if (lacking) {
    const close = closestName(lacking.name, unused);
    throw new Mistake(
      'missing-property',
      `${subject} has no column "${lacking.name}", which ${ontology.name} requires`,
      {
        hint: close
          ? `is "${close}" meant? Rename it, or map it with OntologyMap`
          : 'OntologyMap maps columns to properties',
      },
    );
  }
  // What looks like a misspelt marking is never passed over.
  const other = unused.find((name) => !ignoresOthers || closestName(name, [MARKING_COLUMN]) !== undefined);
  if (other === undefined || isKeyOnly) return sources;
  const close = closestName(other, namesOf(wanted));
  throw new Mistake(
    'unknown-property',
    `${subject} has a column "${other}", which is no property of ${ontology.name}`,
    {
      hint: close ? `is "${close}" meant?` : 'add the property, or leave the column out with "otherColumns": "ignore"',
    },
  );
}

/** For each column of `input`, the property that holds the very same values once the rows are conformed, or -1. */
export const verbatimPropertiesOf = (input: Schema, { properties }: Ontology): number[] =>
  input.map(({ type }, column) =>
    isNested(type) || type.kind === 'JSON'
      ? -1
      : properties.findIndex(
          (own) => findField(input, own.name) === column && formatType(own.type) === formatType(type),
        ),
  );

/** Throws a Mistake where the columns do not fit the ontology. */
export function conformerOf(input: Schema, ontology: Ontology, options: ConformOptions): Conformer {
  const schema = objectSchema(ontology);
  const sources = matchColumns(input, ontology, options);
  const conversions = schema.map(({ name, type }, index) => {
    const from = input[sources[index]]?.type ?? type;
    const convert = conversionOf(from, type);
    if (convert) return convert;
    const message = `column "${name}" of ${options.subject} is ${formatType(from)}, but ${ontology.name} needs ${formatType(type)}`;
    throw new Mistake('type-mismatch', message, { hint: `convert it with CAST(… AS ${formatType(type)})` });
  });
  const validate = validatorOf(ontology);
  return (batch, bad) => {
    const columns = conversions.map((convert, index): StoredColumn => {
      if (sources[index] < 0) return new Array<Value>(batch.length).fill(null);
      if (convert === unchanged) return storedColumns(batch)[sources[index]];
      const values = new Array<Value>(batch.length).fill(null);
      const store = (value: Value, row: number): void => void (values[row] = convert(value));
      applyRule(store, `column "${input[sources[index]].name}"`, batch.columns[sources[index]], bad);
      return values;
    });
    validate(columns, bad);
    return withColumns(batch, schema, columns.with(-1, sortedMarkings(columns[columns.length - 1])));
  };
}
