import { expect } from 'chai';
import { ontology, storeProject } from '../objects/support.js';
import { load, serve } from './support.js';

const parts = {
  text: 'STRING',
  int: 'INT',
  amount: 'DECIMAL(30,2)',
  real: 'DOUBLE',
  day: 'DATE',
  time: 'TIMESTAMP',
  flag: 'BOOLEAN',
};
const link = { type: `STRUCT<${Object.entries(parts).map(([name, type]) => `${name}: ${type}`)}>`, link: 'ODD' };
const keyOf = (digit) =>
  `"text":"history/é, ?#+\\r\\n","int":900719925474099${digit},"amount":1234567890123456789012.30,"real":0.1,"day":"2024-02-29","time":"2024-02-29T13:05:09.000001Z","flag":true`;

describe('serve: keys of every type', () => {
  it('lead through cursors, changes, links and paths to their objects', async () => {
    const p = storeProject(ontology('ODD', Object.keys(parts), { ...parts, other: link }));
    await load(p, { ODD: [`{${keyOf(3)},"other":{${keyOf(4)}}}`, `{${keyOf(4)},"other":{${keyOf(3)}}}`] });
    const lines = await p.lines('ODD');
    const server = await serve(p);
    const textOf = async (path) => (await server.ask(path)).text();
    try {
      for (const start of [
        '/objects/ODD?limit=1',
        '/objects/ODD?order=time,real,amount,other.desc&limit=1',
        '/changes?limit=1',
      ]) {
        expect(await textOf((await server.json(start)).next), start).to.include(lines[1]);
      }
      const values = [
        'history/é, ?#+\r\n',
        '9007199254740993',
        '1234567890123456789012.3',
        '0.1',
        '2024-02-29',
        '2024-02-29T13:05:09.000001Z',
        'true',
      ];
      const { links } = await server.json(`/objects/ODD/${values.map(encodeURIComponent)}/links`);
      expect(links).to.have.length(2);
      for (const { url, objects } of links) {
        expect([await textOf(objects[0].url), await textOf(url)]).to.eql([
          lines[1],
          `{"objects":[${lines[1]}],"next":null}`,
        ]);
      }
    } finally {
      await server.stop();
    }
  });
});
