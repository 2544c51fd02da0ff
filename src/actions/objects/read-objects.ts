import { z } from 'zod';
import { defineAction, param, type StreamPlan } from '../../sdk/index.js';
import { findOntology, objectSchema, requireStored } from '../../sdk/objects.js';
import { GROUP, townFiles } from './write-params.js';

export const readObjects = defineAction({
  name: 'readObjects',
  group: GROUP,
  summary: 'Reads the stored objects of an ontology, and of those that extend it.',
  description:
    'It emits the properties of the stored definition and then `_marking`, in the order of the key. Marked objects are ' +
    'withheld unless the run has `--clearance` for their label. It sees what the nodes in its `after` have written. ' +
    'An ontology that has a file and is not in the store yet has no rows.',
  inputs: 'none',
  counts: { withheld: 'objects outside the clearance' },
  params: z.object({ ontology: param.ontology().describe('The stored ontology.') }),
  examples: [
    {
      title: 'Read what an earlier node stored',
      files: townFiles,
      nodes: [
        { id: 'rows', action: 'InlineTable', params: { rows: [{ code: '01053', name: 'Bourg' }] } },
        { id: 'save', action: 'writeObjects', from: 'rows', params: { ontology: 'TOWN' } },
      ],
      after: ['save'],
      params: { ontology: 'TOWN' },
      output: [{ code: '01053', name: 'Bourg', people: null, _marking: 'PUBLIC' }],
    },
  ],
  async prepare(params, context): Promise<StreamPlan> {
    const ontology = await context.remember('ontology', async () => {
      if (context.store.followsWriter) context.defer('it reads objects that this run may write');
      const stored = await context.store.ontologies();
      const defined = findOntology(stored, params.ontology) ? [] : await context.ontologies();
      return findOntology(defined, params.ontology) ?? requireStored(stored, params.ontology, { param: ['ontology'] });
    });
    return {
      kind: 'ordered',
      canStopEarly: true,
      tracksOrigins: true,
      trace: 'source',
      schema: objectSchema(ontology),
      source: `the stored ontology ${ontology.name}`,
      async run(run) {
        const { batches, withheld } = await run.store.read(ontology, run.demand.columns);
        run.count('withheld', withheld);
        if (withheld > 0)
          run.note(`withheld ${withheld} marked ${withheld === 1 ? 'object' : 'objects'}; see --clearance`);
        for await (const out of batches) await run.emit({ out });
      },
    };
  },
});
