import fs from 'node:fs';
import { csvOf, range } from '../../support/api.js';
import { pipeline, project } from '../../support/project.js';

export const read = ['readCSV', { path: 'in.csv', columns: { id: 'INT' } }];

export const graphOf = ({ url }, params, rest) => ({
  name: 'vendors',
  nodes: pipeline(
    read,
    ['writeHTTP', { url, batch: 10, retries: 0, concurrency: 1, ...params }],
    ['writeCSV', { path: 'out.csv' }],
  ),
  ...rest,
});

export const withRows = (count, files) => project({ 'in.csv': csvOf(range(0, count)), ...files });

/** Answers so to the batch that holds this id. */
export const at = (id, reply) => (rows) => rows.some((row) => row.id === id) && reply;

export const outboxOf = ({ home }) => (fs.existsSync(`${home}/outbox`) ? fs.readdirSync(`${home}/outbox`) : []);
