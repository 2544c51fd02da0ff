import fs from 'node:fs';
import { expect } from 'chai';
import { readReports } from '../../src/runtime/run-log.ts';
import { pipeline, project } from '../support/project.js';

const table = ['InlineTable', { rows: [{ code: 'covert', _marking: 'SECRET' }] }];

describe('the log of runs', () => {
  it('keeps the latest hundred reports, newest first', async () => {
    const own = project();
    const report = await own.succeeds(pipeline(table));
    for (let index = 0; index < 110; index++) {
      own.write(`.finishline/reports/2001-${index}.json`, { file: '', report: { started: '2001' } });
    }
    const plan = await own.succeeds(pipeline(table), { dryRun: true });
    const logged = await readReports(own.home);
    expect(logged).to.have.length(100);
    expect(logged.slice(0, 2).map(({ report }) => report.run)).to.eql([plan.run, report.run]);
    expect(logged[0].file).to.equal(own.at('graph.json'));
  });

  it('makes no home for a wrong graph or a dry run', async () => {
    const own = project();
    await own.fails(pipeline(['nothing']));
    await own.succeeds(pipeline(table), { dryRun: true });
    expect(own.exists('.finishline')).to.equal(false);
  });

  it('never fails a run', async () => {
    const own = project({ '.finishline/reports': 'a file in the way' });
    await own.succeeds(pipeline(table));
    expect(await readReports(own.home)).to.eql([]);
  });

  it('holds no value of a marked object', async () => {
    const own = project({ 'ontologies/a.json': { name: 'A', key: 'code', properties: { code: { type: 'STRING' } } } });
    const clearance = ['SECRET'];
    const storing = pipeline(table, ['writeObjects', { ontology: 'A' }]);
    fs.mkdirSync(own.home);
    const plan = await own.succeeds(storing, { clearance, dryRun: true });
    await own.succeeds(storing);
    const reading = pipeline(
      ['readObjects', { ontology: 'A' }],
      ['Calculator', { columns: { n: 'CAST(code AS INT)' } }],
    );
    expect(JSON.stringify(plan)).to.include('covert');
    expect((await own.fails(reading, { clearance })).message).to.include('covert');
    const texts = fs.readdirSync(own.at('.finishline/reports')).map((name) => own.read(`.finishline/reports/${name}`));
    expect(texts).to.have.length(3);
    expect(texts.join()).not.to.include('covert');
  });
});
