import { expect } from 'chai';
import { writePeople } from '../../../../bench/people.mjs';
import { project } from '../../../support/project.js';
import { labelsOf } from '../reshape.js';
import { COLUMNS, matching, pairsOf, people, retypedPeople } from './lists.js';

const left = [
  { id: 'a', name: 'Le Phare Bleu', town: 'Valbrume' },
  { id: 'b', name: 'Ciné Lanterne', town: 'Orsenne' },
  { id: 'c', name: 'La Bobine', town: 'Aubrac' },
];
const right = [
  { id: 'x', name: 'MAJESTIC', town: 'Quimperlin' },
  { id: 'y', name: 'BOBINE (LA)', town: 'Aubrac' },
  { id: 'z', name: 'LE PHARE BLEU', town: 'Valbrume' },
];
const on = ['name', 'town'];
const rowsOf = (params, port, lists = [left, right]) => project().rows(matching(...lists, { on, ...params }), { port });
const ids = (rows) => rows.map(({ id }) => id);

describe('Match', () => {
  it('has the rows and ports of a Join', async () => {
    expect(pairsOf(await rowsOf({})).join(' ')).to.equal('a,z c,y');
    expect(pairsOf(await rowsOf({ type: 'left' })).join(' ')).to.equal('a,z b, c,y');
    const full = await rowsOf({ type: 'full' });
    expect(pairsOf(full).join(' ')).to.equal('a,z b, c,y ,x');
    expect(Object.keys(full[0])).to.eql(['id', 'name', 'town', 'r_id', 'r_name', 'r_town', '_score']);
    expect(full.map(({ _score }) => _score && _score > 0.9)).to.eql([true, null, true, null]);
    expect(await rowsOf({}, 'match.unmatchedLeft')).to.eql([left[1]]);
    expect(await rowsOf({}, 'match.unmatchedRight')).to.eql([right[0]]);
  });

  it('takes an empty input on either side', async () => {
    for (const [side, expected] of [
      ['left', ',x ,y ,z'],
      ['right', 'a, b, c,'],
    ]) {
      const nodes = matching(left, right, { on, type: 'full', key: 'id', explain: true });
      nodes[2].from[side] = 'none';
      nodes.unshift({ id: 'none', action: 'Filter', from: side, params: { where: 'false' } });
      expect(pairsOf(await project().rows(nodes)).join(' ')).to.equal(expected);
    }
  });

  it('says what each column makes of a pair, and what it has learnt', async () => {
    const [, { _evidence }] = await rowsOf({ explain: true });
    expect(_evidence[0]).to.include({ column: 'name', left: 'La Bobine', right: 'BOBINE (LA)', similarity: 0.99 });
    expect(_evidence[1].weight).to.be.above(0);
    const { notes, counts } = (await project().succeeds(matching(left, right, { on }))).nodes.match;
    expect(notes.join('\n')).to.match(
      /a match needs about.*\nname \(text\): equal \+[\d.]+, alike .*, unlike -[\d.]+ bits/,
    );
    expect(counts).to.include({ unmatchedLeft: 1, unmatchedRight: 1, review: 0 });
  });

  it('gives a row one partner, unless "partners" allows more', async () => {
    const lists = [
      [left[0], { ...left[0], id: 'a2' }],
      [right[2], { ...right[2], id: 'z2' }, { ...right[2], id: 'z3' }],
    ];
    const pairsWith = async (partners) => pairsOf(await rowsOf({ partners }, undefined, lists)).join(' ');
    expect(await pairsWith('one-to-one')).to.equal('a,z a2,z2');
    const { notes } = (await project().succeeds(matching(...lists, { on }))).nodes.match;
    expect(notes.at(-1)).to.match(/^pairs that the order of the rows decided.*: 2$/);
    expect(await pairsWith('many-to-one')).to.equal('a,z a2,z');
    expect(await pairsWith('one-to-many')).to.equal('a,z a,z2 a,z3');
    expect(await pairsWith('many-to-many')).to.equal('a,z a,z2 a,z3 a2,z a2,z2 a2,z3');
  });

  it('finds every misspelt mention of a row with many-to-one', async () => {
    const mentions = Array.from({ length: 40 }, (_, copy) => retypedPeople(0, 3 + copy).slice(0, 3)).flat();
    const rows = await project().rows(matching(mentions, people(0, 300), { on: COLUMNS, partners: 'many-to-one' }));
    expect(pairsOf(rows)).to.eql(mentions.map(({ id }) => [id, id]));
  });

  it('pairs only rows whose "equal" columns are equal, and not NULL', async () => {
    const zoned = (rows, zones) => rows.map((row, at) => ({ ...row, zone: zones[at] }));
    const pairsWith = async (...zones) =>
      pairsOf(await rowsOf({ equal: ['zone'] }, undefined, [zoned(left, zones[0]), zoned(right, zones[1])])).join(' ');
    expect(await pairsWith([1, 1, 2], [1, 2, 3])).to.equal('c,y');
    expect(await pairsWith([1, 1, null], [1, null, 1])).to.equal('a,z');
  });

  it('keeps the pairs that reach a fixed threshold', async () => {
    const scored = (threshold) =>
      project().rows(matching(people(0, 300), retypedPeople(150, 450), { on: ['name'], threshold }));
    const [loose, strict] = [await scored(0.05), await scored(0.99)];
    expect(strict.length).to.be.within(1, loose.length - 1);
    expect(strict).to.eql(loose.filter(({ _score }) => _score >= 0.99));
  });

  describe('where two partners are as likely', () => {
    const others = people(0, 40).map(({ id, name, town }) => ({ id: String(id), name, town }));
    const lists = [
      [{ id: 'rex', name: 'Grand Rex Palace', town: null }, ...others],
      [...['Valbrume', 'Orsenne'].map((town) => ({ id: town, name: 'Grand Rex Palace', town })), ...others],
    ];

    it('takes neither, and sends both to review', async () => {
      expect(ids(await rowsOf({}, undefined, lists))).not.to.include('rex');
      const review = await rowsOf({ key: 'id' }, 'match.review', lists);
      expect(review.map((row) => [row.left, row.right, row.matched])).to.have.deep.members([
        ['rex', 'Valbrume', false],
        ['rex', 'Orsenne', false],
      ]);
      expect(review[0]._evidence[1]).to.include({ column: 'town', left: null, similarity: null, weight: 0 });
      expect(review[0].left_source).to.match(/:\d+$/);
      expect((await rowsOf({}, 'match.review', lists)).map((row) => row.left + row.right)).to.have.members([
        '11',
        '12',
      ]);
    });

    it('asks no more once either is decided', async () => {
      for (const line of ['rex,Orsenne,yes', 'rex,Valbrume,no']) {
        const p = project({ 'said.csv': `left,right,same\n${line}\n` });
        const nodes = matching(...lists, { on, key: 'id', decisions: 'said.csv' });
        expect(pairsOf(await p.rows(nodes))[0]).to.eql(['rex', 'Orsenne']);
        const review = await p.rows(nodes, { port: 'match.review' });
        expect(review.filter((row) => !row.matched || line.includes(row.right))).to.eql([]);
      }
    });

    it('marks a close call with the labels of both rows', async () => {
      const marked = lists.map((rows, side) =>
        rows.map((row, at) => ({ ...row, _marking: at > 1 ? 'PUBLIC' : 'LR'[side] })),
      );
      const nodes = [
        ...matching(...marked, { on }),
        { id: 'last', action: 'Select', from: 'match.review', params: { columns: ['_evidence'] } },
      ];
      expect(await labelsOf(nodes)).to.eql(['L,R', 'L,R']);
    });
  });

  it('gives a pair the labels of both its rows', async () => {
    const marked = (rows, markings) => rows.map((row, at) => ({ ...row, _marking: markings[at] }));
    const lists = [marked(left, ['HR', 'PUBLIC', 'PUBLIC']), marked(right, ['X', 'PUBLIC', 'Z'])];
    expect(await labelsOf(matching(...lists, { on, type: 'full' }))).to.eql(['HR,Z', '', '', 'X']);
  });

  it('refuses at the check what cannot work', async () => {
    const errorOf = async (params, nodes = matching(left, right, { on, ...params })) =>
      (await project().check(nodes)).diagnostics[0].message;
    expect(await errorOf({ prefix: '' })).to.contain('both inputs have "id", "name", "town"');
    expect(await errorOf({ on: { name: 'nom' } })).to.contain('"nom"');
    expect(await errorOf({ on: ['name', 'name'] })).to.contain('named twice');
    expect(await errorOf({ decisions: 'said.csv' })).to.contain('needs "key"');
    expect(await errorOf({ column: 'n' })).to.contain('without "key"');
    expect(await errorOf({ key: 'id', column: 'town' })).to.contain('already is a column "town"');
    const placed = [{ name: 'Rex', place: { lat: 1, lon: 2 } }];
    const nodes = matching(placed, placed, { on: { place: 'name' } }, { place: 'GEOPOINT' });
    expect(await errorOf({}, nodes)).to.contain('is GEOPOINT');
  });

  describe('on long lists', function () {
    this.timeout(120_000);
    function longLists(rows) {
      const p = project();
      const nodes = matching([], [], { on: COLUMNS });
      for (const [at, id] of ['left', 'right'].entries()) {
        writePeople(p.at(`${id}.csv`), { rows, isRight: at === 1 });
        nodes[at] = { id, action: 'readCSV', params: { path: `${id}.csv` } };
      }
      return { p, nodes };
    }

    it('finds the pairs by common words taken together, the same on any number of threads', async () => {
      const { p, nodes } = longLists(20_000);
      const rows = await p.rows(nodes, { threads: 1 });
      expect(rows.filter(({ id, r_id }) => id === r_id).length)
        .to.be.within(14_850, 15_000)
        .and.above(rows.length - 10);
      expect(await p.rows(nodes, { threads: 2 })).to.eql(rows);
    });

    it('shows its progress, and can be cancelled while it compares', async () => {
      const { p, nodes } = longLists(20_000);
      const controller = new AbortController();
      const onEvent = ({ type, fraction }) =>
        type === 'progress' && fraction > 0.05 && fraction < 0.9 && controller.abort();
      const report = await p.run(nodes, { signal: controller.signal, onEvent });
      expect(report.diagnostics.map(({ code }) => code)).to.eql(['cancelled']);
      expect(report.nodes.match.out).to.equal(0);
    });
  });
});
