import { expect } from 'chai';
import { randomOf } from '../../../../bench/people.mjs';
import { project } from '../../../support/project.js';
import { clusterF1Of, COLUMNS, f1Of, finding, matching, pairsOf, people, retypedPeople, shuffled } from './lists.js';

const matched = (left, right, on = COLUMNS, columns = undefined) =>
  project().rows(matching(left, right, { on }, columns));
const found = (rows, by = COLUMNS) => project().rows(finding(rows, { by }));
const entityCount = (rows) => new Set(rows.map(({ entity }) => entity)).size;

/** Each with a partner who lives at the same address, and mostly has the same surname. */
const couples = (count) =>
  people(0, count).flatMap((first) => {
    const [other] = people(first.id + 5000, first.id + 5001);
    const [[given, surname], [otherGiven]] = [first.name.split(' '), other.name.split(' ')];
    return [
      { ...first, given, surname },
      { ...first, id: other.id, given: otherGiven, surname, born: other.born },
    ];
  });

describe('Match, given only the columns', () => {
  for (const [title, left, right, common] of [
    ['the same people', [0, 500], [0, 500], 500],
    ['a small overlap', [0, 500], [470, 970], 30],
    ['a short list in a long one', [200, 215], [0, 1000], 15],
    ['a long list beside a short one', [0, 1000], [990, 1010], 10],
    ['ten rows each', [0, 10], [3, 13], 7],
    ['one row each', [4, 5], [4, 5], 1],
  ]) {
    it(`finds the pairs of ${title}`, async () => {
      expect(f1Of(await matched(people(...left), shuffled(retypedPeople(...right))), common)).to.be.at.least(0.98);
    });
  }

  it('finds no pair in lists of one kind that have nobody in common', async () => {
    expect(await matched(people(0, 600), retypedPeople(600, 1200))).to.eql([]);
    expect(await matched(people(0, 600), retypedPeople(600, 1200), ['name'])).to.have.length.below(3);
    expect(await matched(people(0, 10), retypedPeople(10, 20))).to.eql([]);
  });

  it('makes do with one column', async () => {
    expect(f1Of(await matched(people(0, 500), retypedPeople(100, 600), ['name']), 400)).to.be.at.least(0.97);
  });

  it('asks less of a pair where "equal" leaves few rows to choose from', async () => {
    const zoned = (rows) => rows.map(({ id, name }) => ({ id, zone: id % 400, name: name.split(' ')[0] }));
    const nodes = matching(zoned(people(0, 800)), zoned(retypedPeople(400, 1200)), { on: ['name'], equal: ['zone'] });
    expect(f1Of(await project().rows(nodes), 400)).to.be.at.least(0.97);
  });

  it('is not put off by a column that says nothing', async () => {
    const random = randomOf(3);
    const noted = (rows) => rows.map((row) => ({ ...row, note: random().toString(36).slice(2, 9) }));
    const rows = await matched(noted(people(0, 400)), noted(retypedPeople(100, 500)), ['name', 'town', 'note']);
    expect(f1Of(rows, 300)).to.be.at.least(0.97);
  });

  it('pairs each row where both lists have somebody twice', async () => {
    const rows = await matched(
      [...people(0, 200), ...retypedPeople(0, 200)],
      [...retypedPeople(0, 201), ...people(0, 200)],
    );
    expect(f1Of(rows, 400)).to.be.at.least(0.98);
  });

  it('does not take a neighbour for a house that the other list lacks', async () => {
    const houses = people(0, 30).flatMap(({ street, town }, index) =>
      Array.from({ length: 20 }, (_, at) => ({
        id: 20 * index + at,
        address: `${street.replace(/^\d+/, at + 1)}, ${town}`,
      })),
    );
    const right = houses.slice(150).filter(({ id }) => id % 3 > 0);
    const left = houses
      .filter(({ id }) => id % 3 < 2)
      .map(({ id, address }) => ({ id, address: address.replace('Road', 'Rd') }));
    expect(f1Of(await matched(left, right, ['address']), 150)).to.be.at.least(0.97);
  });

  it('finds those who have moved, though every column of their address differs', async () => {
    const homed = (id, home) => {
      const [[{ name, born }], [{ street, town }]] = [people(id, id + 1), people(home, home + 1)];
      const [given, surname] = name.split(' ');
      return { id, given, surname, born, street, town, postcode: `${(home * 7919) % 90000}`, phone: `${home ** 3}` };
    };
    const left = people(0, 600).map(({ id }) => homed(id, 1000 + id));
    const right = people(200, 800).map(({ id }) => homed(id, id % 4 ? 1000 + id : 5000 + id));
    const rows = await matched(left, right, ['given', 'surname', 'born', 'street', 'town', 'postcode', 'phone']);
    expect(f1Of(rows, 400)).to.be.at.least(0.99);
  });

  it('does not pair two villages because each is the last of its county without a partner', async () => {
    const random = randomOf(7);
    const counties = people(9000, 10_000).map(({ name }, at) => ({ county: name, state: `S${at % 40}` }));
    const village = ({ id, name }) => ({ id, name, ...counties[Math.floor(random() * counties.length)] });
    const all = people(0, 2400).map(village);
    const right = retypedPeople(800, 2400).map(({ id, name }) => ({ ...all[id], name }));
    expect(f1Of(await matched(all.slice(0, 1600), right, ['name', 'county', 'state']), 800)).to.be.at.least(0.98);
  });

  it('does not take a partner for somebody whom the other list lacks', async () => {
    const all = couples(600);
    const [left, right] = [2, 3].map((step) => all.filter((_, at) => (at * 7) % 11 > step - 2 && at % (step + 3) > 0));
    const common = left.filter((row) => right.includes(row)).length;
    const rows = await matched(left, right, ['given', 'surname', 'street', 'town', 'born']);
    expect(f1Of(rows, common)).to.be.at.least(0.99);
  });

  it('never says that a column weighs more when alike than when equal', async () => {
    const nodes = matching(people(0, 600, true), retypedPeople(0, 600, true), { on: COLUMNS });
    const weights = [
      ...(await project().succeeds(nodes)).nodes.match.notes.join().matchAll(/equal (\S+), alike (\S+),/g),
    ];
    expect(weights.map(([, equal, alike]) => Number(equal) >= Number(alike))).to.eql([true, true, true, true]);
  });

  it('compares few pairs where half the rows share a surname and a town', async () => {
    const nodes = matching(people(0, 2000, true), retypedPeople(0, 2000, true), { on: COLUMNS });
    const report = await project().succeeds(nodes);
    const compared = Number(/compared: ([\d,]+)/.exec(report.nodes.match.notes.join())[1].replaceAll(',', ''));
    expect(compared).to.be.at.most(20 * 2000);
    expect(report.nodes.match.out).to.be.at.least(1970);
  });

  it('reads any script, without case, accents, width or punctuation', async () => {
    const names = [
      ['Кинотеатр «Октябрь»', 'КИНОТЕАТР ОКТЯБРЬ'],
      ['Σινεμά Παράδεισος', 'ΣΙΝΕΜΑ ΠΑΡΑΔΕΙΣΟΣ'],
      ['北京星光国际影城有限公司', '北京星光国际影城'],
      ['上海海风大剧院有限公司', '上海海风大剧院'],
      ['سِينَمَا النَّخِيل', 'سينما النخيل'],
      ['Kino Łódź-Straße', 'ＫＩＮＯ LODZ STRASSE'],
      ['चित्रलोक सिनेमा घर', 'चित्रलोक सिनेमा'],
      ["O'Brien's", 'OBriens'],
    ];
    const [left, right] = [0, 1].map((side) => names.map((pair, id) => ({ id, name: pair[side] })));
    expect(f1Of(await matched(left, shuffled(right), ['name']), names.length)).to.equal(1);
  });

  it('tells the branches of a chain apart by their places, also across the date line', async () => {
    const random = randomOf(5);
    const shops = Array.from({ length: 60 }, (_, id) => ({
      id,
      lat: 60 * random(),
      lon: id ? 100 * random() : 179.9999,
    }));
    const placed = (shift) =>
      shops.map(({ id, lat, lon }) => ({
        id,
        name: `Chain ${id % 3}`,
        place: { lat: lat + shift, lon: id || !shift ? lon : -lon },
      }));
    const rows = await matched(placed(0), shuffled(placed(0.0002)), ['name', 'place'], { place: 'GEOPOINT' });
    expect(f1Of(rows, 60)).to.equal(1);
  });

  it('compares dates and numbers by their types, and prices in undeclared text as numbers', async () => {
    const left = [{ id: 1, name: 'Ilse Brandt', day: '2020-03-07', seats: 1250, price: '19.50' }];
    const right = [{ id: 1, name: 'Ilse Brandt', day: '2020-07-03', seats: 1205, price: '19.5' }];
    const nodes = matching(left, right, { on: ['name', 'day', 'seats', 'price'], explain: true }, { day: 'DATE' });
    const [{ _evidence }] = await project().rows(nodes);
    expect(_evidence.map(({ similarity }) => similarity)).to.eql([1, 0.8, 0.62, 1]);
    const { notes } = (await project().succeeds(nodes)).nodes.match;
    expect(notes.join()).to.match(/name \(text\).*day \(dates\).*seats \(whole numbers\).*price \(numbers\)/);
  });

  it('gives the same pairs and scores whatever the order of the rows', async () => {
    const [left, right] = [people(0, 300), retypedPeople(100, 400)];
    const scored = (rows) => rows.map(({ id, r_id, _score }) => [id, r_id, _score]).sort((a, b) => a[0] - b[0]);
    const rows = await matched(left, right, ['name']);
    expect(new Set(rows.map(({ _score }) => _score)).size).to.be.above(5);
    expect(scored(await matched(shuffled(left), right.toReversed(), ['name']))).to.eql(scored(rows));
  });

  it('counts a rare value for more than a common one, and a missing one for nothing', async () => {
    const [left, right] = [people(0, 300, true), retypedPeople(0, 300, true)];
    const rows = await project().rows(matching(left, right, { on: COLUMNS, explain: true }));
    const towns = rows.map(({ _evidence }) => _evidence[2]);
    const weightsOf = (test) => towns.filter(test).map(({ weight }) => weight);
    const common = weightsOf(({ right }) => right === 'Capital');
    const rare = weightsOf(({ left, similarity }) => left !== 'Capital' && similarity === 1);
    expect(Math.min(...rare)).to.be.above(Math.max(...common));
    expect([...new Set(weightsOf(({ right }) => right === null))]).to.eql([0]);
  });

  it('pairs no rows that have no values', async () => {
    const rows = [
      { id: 1, name: null },
      { id: 2, name: ' - ' },
      { id: 3, name: 'Vox' },
    ];
    expect(pairsOf(await matched(rows, rows, ['name']))).to.eql([[3, 3]]);
  });
});

describe('FindDuplicates, given only the columns', () => {
  it('finds entities of any size', async () => {
    const rows = [...people(0, 400), ...retypedPeople(0, 150), ...retypedPeople(0, 60), ...retypedPeople(0, 20)];
    expect(clusterF1Of(await found(shuffled(rows)))).to.be.at.least(0.98);
  });

  it('finds a few things that were each entered dozens of times', async () => {
    const rows = Array.from({ length: 30 }, (_, copy) => retypedPeople(0, 20 + copy)).flat();
    expect(clusterF1Of(await found(rows))).to.be.at.least(0.98);
  });

  it('works on ten rows', async () => {
    expect(clusterF1Of(await found([...people(0, 7), ...retypedPeople(2, 5)]))).to.equal(1);
  });

  it('finds none where there are none', async () => {
    expect(entityCount(await found(people(0, 800)))).to.equal(800);
  });

  it('keeps apart those who only share a home', async () => {
    expect(entityCount(await found(couples(300), ['given', 'surname', 'street', 'town', 'born']))).to.be.at.least(590);
  });

  it('keeps apart the houses of one street', async () => {
    const houses = people(0, 60).flatMap(({ name }, street) =>
      Array.from({ length: 10 }, (_, at) => ({
        address: `${at + 1} ${name} Road`,
        postcode: `${10_000 + 37 * (street % 4)}`,
      })),
    );
    expect(entityCount(await found(houses, ['address', 'postcode']))).to.equal(houses.length);
  });

  it('joins rows that are equal throughout, but not rows that are empty', async () => {
    const rows = await found(
      ['Rex', null, 'REX', null, 'Lux', 'Rex'].map((name) => ({ name })),
      ['name'],
    );
    expect(rows.map(({ entity }) => entity)).to.eql([1, 2, 1, 3, 4, 1]);
  });

  it('does not join rows that have nothing but a common value', async () => {
    const blank = { name: null, street: null, town: 'Capital', born: null };
    const rows = await found([...people(0, 200, true), { id: 900, ...blank }, { id: 901, ...blank }]);
    expect(entityCount(rows)).to.equal(202);
  });
});
