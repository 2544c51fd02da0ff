import { z } from 'zod';
import { textTargetParams } from '../../../sdk/formats.js';
import { defineAction, param } from '../../../sdk/index.js';

export const openStream = defineAction({
  name: 'openStream',
  group: 'Files',
  summary: 'Opens an output that later writers share.',
  description:
    'A writer that waits for this node names it as its `stream`. Writers of one stream take turns in the order of ' +
    'their `after`. Like any output, the file appears at the finish line.',
  inputs: 'none',
  params: z.object({
    path: param.path().describe('The file, or `-` for standard output. Missing folders are made.'),
    append: textTargetParams.append,
    force: textTargetParams.force,
  }),
  examples: [
    {
      title: 'A title and then a table in one file',
      params: { path: 'report.txt' },
      nodes: [
        { id: 'title', action: 'InlineTable', params: { rows: [{ text: '# Customers' }] } },
        {
          id: 'top',
          action: 'writeText',
          from: 'title',
          after: ['example'],
          params: { stream: 'example', column: 'text' },
        },
        { id: 'customers', action: 'InlineTable', params: { rows: [{ id: 1, name: 'Ada' }] } },
        { id: 'table', action: 'writeCSV', from: 'customers', after: ['top'], params: { stream: 'example' } },
      ],
      written: { 'report.txt': '# Customers\nid,name\n1,Ada\n' },
    },
  ],
  touches: ({ path }) => ({ writes: [{ kind: 'file', path }] }),
  prepare({ path, append }, context) {
    context.writes(path, ['path'], { append });
    return {
      kind: 'ordered',
      schema: [],
      publishes: { stream: true },
      async run(run) {
        run.publish({ stream: await run.files.create(path, { append }) });
      },
    };
  },
});
