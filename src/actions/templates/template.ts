import { z } from 'zod';
import {
  type BadRows,
  computeColumn,
  defineAction,
  type Expression,
  type Field,
  param,
  sift,
  storedColumns,
  STRING,
  withColumns,
} from '../../sdk/index.js';
import { loadTemplates } from '../../sdk/language.js';
import { codeOf } from './code-parameter.js';

export const template = defineAction({
  name: 'Template',
  group: 'Templates and queries',
  summary: 'Renders a nunjucks or Velocity template once for each row, into a new column.',
  description: `The template sees the row's columns, the names under \`bind\`, the graph's variables and every expression
function. A name that is not defined fails the check. Values are escaped for \`format\` wherever they land, so data
cannot change the structure of the document.

A nunjucks template is code, like a plugin: run only those that you trust.`,
  inputs: 'one',
  rejects: true,
  params: z.object({
    engine: z.enum(['nunjucks', 'velocity']).default('nunjucks').describe('The language of the template.'),
    template: param.code('template').optional().describe('The template itself.'),
    file: param.path().optional().describe('A file that holds the template, in place of `template`.'),
    format: z
      .enum(['json', 'xml', 'html', 'text'])
      .describe('What the template makes, which decides how values are escaped. In `text` they are not.'),
    bind: z
      .record(z.string(), param.expression())
      .default({})
      .describe('Further names for the template, each with its expression. Each sees the earlier ones.'),
    column: z.string().min(1).describe('The name of the new column.'),
  }),
  examples: [
    {
      title: 'JSON that no value can break',
      input: [{ name: 'The "Blue" Door', tags: ['bar', 'grill'], stars: null }],
      params: {
        format: 'json',
        column: 'card',
        template: '{"name": "{{ name }}", "tags": {{ tags }}, "stars": {{ stars }}}',
      },
      output: [
        {
          name: 'The "Blue" Door',
          tags: ['bar', 'grill'],
          stars: null,
          card: '{"name": "The \\"Blue\\" Door", "tags": ["bar","grill"], "stars": null}',
        },
      ],
    },
    {
      title: 'XML from a Velocity template',
      input: [{ dishes: 'Fish & Chips;Soup' }],
      params: {
        engine: 'velocity',
        format: 'xml',
        bind: { menu: "split(dishes, ';')" },
        template: '#foreach($dish in $menu)<dish n="$foreach.count">$dish</dish>#end',
        column: 'xml',
      },
      output: [{ dishes: 'Fish & Chips;Soup', xml: '<dish n="1">Fish &amp; Chips</dish><dish n="2">Soup</dish>' }],
    },
  ],
  async prepare(params, context) {
    // A bound name takes the place of a column of that name.
    const visible: Field[] = [...context.input];
    const bindings = context.keys(['bind']).map((name) => {
      const expression = context.expression(['bind', name], { schema: [...visible] });
      const replaced = visible.findIndex((field) => field.name === name);
      const index = replaced < 0 ? visible.length : replaced;
      visible[index] = { name, type: expression.type };
      return { expression, index };
    });
    const code = await codeOf('template', params, context);
    const { compileTemplate } = await loadTemplates();
    const compiled = await compileTemplate(code, { ...params, scope: context.scope(visible) });
    const schema = [...context.input, { name: params.column, type: STRING }];
    const expressions: Expression[] = bindings.map(({ expression }) => expression);
    const isBound = (index: number): boolean => visible[index] !== context.input[index];
    const columns = compiled.columns.flatMap((index) => (isBound(index) ? [] : context.input[index].name));

    return {
      kind: 'pure',
      tracksOrigins: true,
      trace: 'rows',
      schema,
      reads: 'asked',
      lineage: { [params.column]: { expressions, columns } },
      start: () => (batch) => {
        const bad: BadRows = new Map();
        const cells = [...batch.columns];
        for (const { expression, index } of bindings) {
          cells[index] = computeColumn(batch.length, expression.over(withColumns(batch, visible, [...cells])), bad);
        }
        const texts = computeColumn(batch.length, (row) => compiled.render((column) => cells[column][row]), bad);
        return sift(batch, withColumns(batch, schema, [...storedColumns(batch), texts]), bad);
      },
    };
  },
});
