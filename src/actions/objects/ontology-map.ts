import { z } from 'zod';
import {
  type BadRows,
  BadValue,
  type Batch,
  type CheckContext,
  computeExpression,
  defineAction,
  type Derivation,
  type Expression,
  Mistake,
  param,
  type PurePlan,
  sift,
  type StoredColumn,
  storedColumns,
  STRING,
  withColumns,
} from '../../sdk/index.js';
import {
  MARKING_COLUMN,
  objectSchema,
  type Ontology,
  requireOntology,
  rulesForRows,
  validatorOf,
} from '../../sdk/objects.js';
import { findField, findName, nameHint, namesOf } from '../../sdk/values.js';
import { GROUP, townFiles } from './write-params.js';

export const mapParams = z.object({
  ontology: param.ontology().describe('The ontology whose objects the rows become.'),
  mapping: z
    .record(z.string(), param.expression())
    .describe('An expression for each property. A property that is left out is NULL.'),
  marking: param
    .expression()
    .optional()
    .describe("Gives each row's marking, such as `'INTERNAL'`. By default the input's `_marking`, if it has one."),
});

type MapParams = z.output<typeof mapParams>;

/** How one output column is made. */
interface Mapped {
  readonly lineage: Derivation;
  values(batch: Batch, bad: BadRows): StoredColumn;
}

const unmapped: Mapped = { lineage: { columns: [] }, values: ({ length }) => new Array<null>(length).fill(null) };

const computed = (expression: Expression): Mapped => ({
  lineage: { expressions: [expression] },
  values: (batch, bad) => computeExpression(expression, batch, bad),
});

function mapProperties({ name, properties }: Ontology, context: CheckContext): Mapped[] {
  const names = namesOf(properties);
  const mapped = properties.map(() => unmapped);
  for (const key of context.keys(['mapping'])) {
    const index = findName(names, key);
    const at = { param: ['mapping', key], atKey: true };
    if (index < 0) {
      const hint = key === MARKING_COLUMN ? 'use the parameter "marking"' : nameHint(key, names, 'properties');
      context.report(new Mistake('unknown-property', `${name} has no property "${key}"`, { ...at, hint }));
    } else if (mapped[index] !== unmapped) {
      context.report(new Mistake('duplicate-column', `the property "${names[index]}" is mapped twice`, at));
    } else mapped[index] = computed(context.expression(at.param, { as: properties[index].type }));
  }
  const missing = properties.filter(({ required }, index) => required && mapped[index] === unmapped);
  if (missing.length > 0) {
    const message = `${name} requires ${missing.map((property) => `"${property.name}"`).join(', ')}, which the mapping lacks`;
    const hint = 'map it; to change only some properties of stored objects, use Select and writeObjects with "merge"';
    context.report(new Mistake('missing-property', message, { param: ['mapping'], hint }));
  }
  return mapped;
}

function mapMarking({ marking }: MapParams, context: CheckContext): Mapped {
  if (marking !== undefined) {
    const expression = context.expression(['marking'], { as: STRING });
    const labelled = (compute: ReturnType<Expression['over']>) => (row: number) => {
      const label = compute(row);
      if (label === null) throw new BadValue(`the marking ${marking} is NULL; it must give a label, such as 'PUBLIC'`);
      return label;
    };
    return computed({ ...expression, quickColumn: undefined, over: (batch) => labelled(expression.over(batch)) });
  }
  if (findField(context.input, MARKING_COLUMN) < 0) return unmapped;
  const index = context.column(MARKING_COLUMN, ['ontology']);
  const { name, type } = context.input[index];
  if (type.kind !== 'STRING' && type.kind !== 'NULL') {
    throw new Mistake('type-mismatch', `the input's column "${name}" is not STRING`, { hint: 'give "marking"' });
  }
  return { lineage: { copies: name }, values: (batch) => storedColumns(batch)[index] };
}

export function planMapping(whole: Ontology, params: MapParams, context: CheckContext): PurePlan {
  const ontology = rulesForRows(whole);
  const schema = objectSchema(ontology);
  const mapped = [...mapProperties(ontology, context), mapMarking(params, context)];
  return {
    kind: 'pure',
    tracksOrigins: true,
    trace: 'rows',
    schema,
    reads: 'asked',
    lineage: Object.fromEntries(schema.map(({ name }, index) => [name, mapped[index].lineage])),
    start() {
      const validate = validatorOf(ontology);
      return (batch) => {
        const bad: BadRows = new Map();
        const unmade = mapped.map((): BadRows => new Map());
        const columns = mapped.map(({ values }, index) => values(batch, unmade[index]));
        validate(columns, bad, unmade);
        return sift(batch, withColumns(batch, schema, columns), bad);
      };
    },
  };
}

export const ontologyMap = defineAction({
  name: 'OntologyMap',
  group: GROUP,
  summary: 'Turns rows into objects of an ontology, and validates them.',
  description:
    "It emits the ontology's properties in order, then `_marking`. A row that breaks a rule of a property, or whose " +
    '`marking` is NULL, is a bad row, whose `_error` names all that it breaks. With no marking at all, `_marking` is NULL: the store then keeps the marking of a ' +
    "stored object and gives a new one the ontology's default. Repeated keys and links are judged where the objects are stored.",
  inputs: 'one',
  rejects: true,
  params: mapParams,
  examples: [
    {
      title: 'Map columns to properties',
      files: townFiles,
      input: [{ insee: '01053', label: 'bourg', size: '41525' }],
      params: {
        ontology: 'TOWN',
        mapping: { code: 'insee', name: 'upper(label)', people: 'size' },
        marking: "'INTERNAL'",
      },
      output: [{ code: '01053', name: 'BOURG', people: 41525, _marking: 'INTERNAL' }],
    },
  ],
  async prepare(params, context) {
    const ontology = requireOntology(await context.ontologies(), params.ontology, { param: ['ontology'] });
    return planMapping(ontology, params, context);
  },
});
