import { z } from 'zod';
import { defineAction, param } from '../../sdk/index.js';

/** Loading replaces its inputs by the subgraph's main output, so all that is left to do here is to pass that on. */
export const subgraph = defineAction({
  name: 'Subgraph',
  group: 'Flow',
  summary: 'Runs the nodes of another graph file as part of this one.',
  description:
    'The other file declares `inputs`, the names that its nodes use in `from`, and `outputs`, the ports that it offers; the first is the main one. With one input, `from` may simply name a node. Its nodes appear in reports as `id/node`, and a node that waits for the Subgraph waits for all of them.',
  inputs: 'named',
  params: z.object({
    file: param.path().describe('The other graph.'),
    variables: z
      .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.unknown())]))
      .default({})
      .describe("Values for its variables. It does not see this graph's."),
  }),
  examples: [
    {
      title: 'One cleaning sequence for many graphs',
      files: {
        'clean.json': {
          inputs: ['rows'],
          outputs: { out: 'tidy' },
          variables: { fallback: '?' },
          nodes: [
            {
              id: 'tidy',
              action: 'Calculator',
              from: 'rows',
              params: { columns: { name: 'coalesce(initcap(trim(name)), $fallback)' } },
            },
          ],
        },
      },
      input: [{ name: ' le REX ' }, { name: null }],
      params: { file: 'clean.json', variables: { fallback: 'Unnamed' } },
      output: [{ name: 'Le Rex' }, { name: 'Unnamed' }],
    },
  ],
  prepare: (_, { input }) => ({
    kind: 'pure',
    tracksOrigins: true,
    trace: 'rows',
    schema: input,
    reads: 'asked',
    start: () => (out) => ({ out }),
  }),
});
