import { z } from 'zod';
import { duckdbSyntax } from '../../../sdk/databases.js';
import {
  caseClash,
  isOutOfMemory,
  memoryParam,
  parseQuery,
  parseQueryError,
  reachOf,
  traceQuery,
  withDatabase,
  withScratchDatabase,
} from '../../../sdk/engine.js';
import { type CheckContext, defineAction, Failure, Mistake } from '../../../sdk/index.js';
import { namesOf } from '../../../sdk/values.js';
import { compileQuery, inQuery, queryParams } from '../../databases/query.js';
import { codeOf } from '../../templates/code-parameter.js';
import { checkOrderings, tracedLineage, tracedSchema, watchOrderings, watchZones } from './columns.js';
import { columnsRead, loadInputs, rereadInput } from './inputs.js';
import { createInputs, describeQuery, setClock, statementFor } from './query.js';

function refuseUnusableInputs({ inputs }: CheckContext): void {
  const refuseClash = (names: readonly string[], what: string, hint: string): void => {
    const clash = caseClash(names)?.map((name) => `"${name}"`);
    if (clash) throw new Mistake('case-clash', `SQL cannot tell apart the ${what} ${clash.join(' and ')}`, { hint });
  };
  refuseClash([...inputs.keys()], 'inputs', 'name one of them differently in "from"');
  for (const [name, schema] of inputs) {
    refuseClash(namesOf(schema), `columns of "${name}",`, 'rename one of them first, with ColumnRename');
    if (schema.length === 0) throw new Mistake('no-columns', `the input "${name}" has no columns`);
  }
}

export const sql = defineAction({
  name: 'SQL',
  group: 'Tables',
  summary: "Runs one query in DuckDB's SQL over the node's inputs.",
  description:
    'Each name in `from` is a table, and the query can reach nothing else: no file, network, extension or setting. ' +
    'A variable is written `$name` and is bound as a value. The check finds the columns of the result, and mistakes ' +
    'in the query.',
  inputs: 'named',
  params: z.object({
    ...queryParams('One statement that reads, such as a SELECT.'),
    memory: memoryParam,
  }),
  examples: [
    {
      title: 'Rank the cinemas of each town',
      params: {
        query: 'SELECT name, rank() OVER (PARTITION BY town ORDER BY seats DESC) AS rank FROM c ORDER BY name',
      },
      input: {
        c: [
          { town: 'Lyon', name: 'Rex', seats: 300 },
          { town: 'Nice', name: 'Lux', seats: 80 },
          { town: 'Lyon', name: 'Eden', seats: 125 },
        ],
      },
      output: [
        { name: 'Eden', rank: 2 },
        { name: 'Lux', rank: 1 },
        { name: 'Rex', rank: 1 },
      ],
    },
  ],
  async prepare(params, context) {
    const { inputs, node } = context;
    refuseUnusableInputs(context);
    const code = await codeOf('query', params, context);
    const query = await inQuery(code, () => compileQuery(code, context, duckdbSyntax));
    const { found, columns, orderings, zoned, reach } = await context.remember('schema', () =>
      withDatabase(':memory:', { threads: 1 }, async (database) => {
        await createInputs(database, inputs);
        await database.seal();
        const found = await inQuery(code, () => describeQuery(database, query.preliminary, inputs));
        const tree = await parseQuery(database, statementFor(query.preliminary).sql);
        return { found, reach: reachOf(tree, inputs), ...traceQuery(tree, inputs, found) };
      }),
    );
    await inQuery(code, () => checkOrderings(orderings, inputs, query.preliminary));
    const schema = tracedSchema(found, columns, inputs);
    for (const input of inputs.values()) {
      for (const index of columnsRead(input, reach)) context.column(input[index].name, ['query'], { schema: input });
    }
    return {
      kind: 'whole',
      reads: 'asked',
      schema,
      lineage: tracedLineage(schema, columns, inputs),
      // On more threads, the order of groups and the last digits of a sum would change from run to run.
      run: (run) =>
        withScratchDatabase(run, { ...params, threads: 1 }, async (database) => {
          const bound = query.bound();
          const watchers = [...watchOrderings(orderings, inputs, bound), ...watchZones(zoned, inputs, bound)];
          const files = await loadInputs(database, run, inputs, reach, watchers);
          await database.run('SET errors_as_json = true');
          await setClock(database, run.now);
          await database.seal(files);
          const { sql, offsetOf } = statementFor(bound);
          try {
            for await (const out of database.batches(sql, { parameters: bound.values, schema, label: node })) {
              await run.emit({ out });
            }
          } catch (error) {
            if (!(error instanceof Failure && error.code === 'duckdb') || isOutOfMemory(error)) throw error;
            for (const name of inputs.keys()) await rereadInput(run, name);
            const { message, offset = 0, advice } = parseQueryError(error, sql);
            const position = code.positionOf(offsetOf(offset));
            throw new Failure('query-failed', `the query of node "${node}" fails at ${position}: ${message}`, {
              hint: advice,
            });
          }
        }),
    };
  },
});
