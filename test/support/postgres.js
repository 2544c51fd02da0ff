import { expect } from 'chai';
import pg from 'pg';

export const server = process.env.FINISHLINE_TEST_POSTGRES;

export async function connected(url) {
  const client = new pg.Client(url);
  await client.connect();
  return client;
}

async function runOn(url, text) {
  const client = await connected(url);
  return client.query(text).finally(() => client.end());
}

/** Within a `describe`, gives the function that creates an empty database. They are dropped afterwards. */
export function postgresDatabases() {
  const names = [];
  before(() => expect(server, 'FINISHLINE_TEST_POSTGRES, which scripts/postgres.sh prints').to.be.a('string'));
  after(async () => {
    for (const name of names) await runOn(server, `DROP DATABASE ${name} WITH (FORCE)`);
  });
  return async () => {
    const name = `finishline_${process.pid}_${names.length}`;
    names.push(name);
    await runOn(server, `CREATE DATABASE ${name}`);
    const url = new URL(name, server);
    const database = { engine: 'postgres', location: url.href, label: `postgres://${url.host}/${name}` };
    return { connection: url.href, database, sql: (text) => runOn(url.href, text) };
  };
}
