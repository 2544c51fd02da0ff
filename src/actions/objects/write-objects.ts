import { z } from 'zod';
import {
  type BadRows,
  defineAction,
  param,
  sift,
  storedColumns,
  type StreamPlan,
  withColumns,
} from '../../sdk/index.js';
import { conformerOf, objectSchema, requireSource, rulesForRows, verbatimPropertiesOf } from '../../sdk/objects.js';
import { HeldRows } from './held-rows.js';
import { GROUP, MODES_HELP, townFiles, writeCounts, writeParams, writtenOntology } from './write-params.js';

export const writeObjects = defineAction({
  name: 'writeObjects',
  group: GROUP,
  summary: 'Stores rows as objects of an ontology, at the finish line.',
  description:
    'Columns are matched to properties by name, and `_marking` gives the marking. A row that breaks a rule, repeats a ' +
    'key, links to nothing or would lose a label is a bad row. The other rows are passed on, once all ' +
    'have arrived.',
  inputs: 'one',
  rejects: true,
  writesObjects: true,
  counts: { ...writeCounts, absent: 'keys that `remove` found no claim of' },
  params: z.object({
    ontology: param.ontology().describe('The ontology of the objects.'),
    ...writeParams,
    mode: z
      .enum(['upsert', 'merge', 'replace', 'remove'])
      .default('upsert')
      .describe(`${MODES_HELP} \`remove\` removes the objects with the rows' keys, and needs no other column.`),
  }),
  examples: [
    {
      title: 'Store a town',
      files: townFiles,
      input: [{ code: '01053', name: 'Bourg' }],
      params: { ontology: 'TOWN' },
      output: [{ code: '01053', name: 'Bourg' }],
    },
  ],
  async prepare(params, context): Promise<StreamPlan> {
    const { mode, source, force, maxRemoved, declassify } = params;
    const defined = await context.ontologies();
    const ontology = await context.remember('ontology', async () => {
      const written = await writtenOntology(context, params.ontology, { param: ['ontology'] });
      context.store.writesOnly(written);
      return written;
    });
    requireSource(ontology, source, { param: ['source'] });
    const isKeyOnly = mode === 'remove';
    const matching = { subject: 'the input', ignoresOthers: params.otherColumns === 'ignore', isKeyOnly };
    const conform = conformerOf(context.input, rulesForRows(ontology, mode), matching);
    if (mode === 'replace') context.replaces(ontology.name);
    const verbatim = verbatimPropertiesOf(context.input, ontology).map((index) =>
      isKeyOnly && !ontology.key.includes(ontology.properties[index]?.name) ? -1 : index,
    );
    const isOther = (_: unknown, index: number): boolean => verbatim[index] < 0;
    const schema = [...objectSchema(ontology), ...context.input.filter(isOther)];
    return {
      kind: 'whole',
      tracksOrigins: true,
      trace: 'rows',
      schema: context.input,
      // Each valid object, and beside it the input columns that it does not hold as they are.
      feed: {
        schema,
        start: () => (batch) => {
          const bad: BadRows = new Map();
          const columns = [...storedColumns(conform(batch, bad)), ...storedColumns(batch).filter(isOther)];
          return sift(batch, withColumns(batch, schema, columns), bad);
        },
      },
      async run(run) {
        const writer = await run.store.writer({ defined, mode, source, force, maxRemoved, declassify });
        const held = new HeldRows(run, context.input, verbatim);
        const staged = await writer.stage(ontology, held.objects(objectSchema(ontology)));
        await writer.settle();
        await held.passOn(staged);
      },
    };
  },
});
