import { expect } from 'chai';
import { randomOf } from '../../../../bench/people.mjs';
import { project } from '../../../support/project.js';
import { COLUMNS, f1Of, matching, people, retypedPeople, shuffled } from './lists.js';

const wordOf = (number) => people(number, number + 1)[0].name.split(' ')[1];

/** Made-up villages in small counties. One in eight is named after the one before it, as North Bera is after Bera. */
function villages(count) {
  const random = randomOf(11);
  const all = [];
  for (let id = 0; id < count; id++) {
    const county = Math.floor((random() * count) / 3);
    const own = {
      id,
      name: wordOf(id) + wordOf(30_000 + id).toLowerCase(),
      county: wordOf(50_000 + county),
      state: wordOf(90_000 + (county % 40)),
    };
    all.push(
      id % 8 === 7 ? { ...all[id - 1], id, name: `${id % 16 === 7 ? 'North' : 'Old'} ${all[id - 1].name}` } : own,
    );
  }
  return shuffled(all);
}

/** Made-up products, of which some come in two colours with one description and one price. */
const products = (count) =>
  shuffled(
    people(0, count).flatMap(({ id, name, street, town }) =>
      ['Black', 'White'].slice(0, id % 3 === 0 ? 2 : 1).map((colour) => ({
        id: `${id} ${colour}`,
        name: `${name} ${colour} Speaker`,
        description: `Made in ${town} at ${street}, with ${wordOf(7000 + id)} sound`,
        price: 20.5 + ((id * 37) % 400),
      })),
    ),
  );

const PLACE = ['name', 'county', 'state'];
const matched = (left, right, params) => project().rows(matching(left, right, params));

describe('Match, where different things are much alike', () => {
  const all = villages(1600);
  const [left, right] = [all.slice(0, 800), all.slice(800)];

  for (const partners of ['one-to-one', 'many-to-one', 'one-to-many']) {
    it(`finds no pair in two lists of different villages, ${partners}`, async () => {
      expect(await matched(left, right, { on: PLACE, partners })).to.eql([]);
    });
  }

  it('finds no pair between a long list and a short one', async () => {
    expect(await matched(all.slice(150), all.slice(0, 150), { on: PLACE })).to.eql([]);
  });

  it('finds the few villages that are in both lists', async () => {
    expect(f1Of(await matched(left, all.slice(790), { on: PLACE }), 10)).to.be.at.least(0.95);
  });

  it('leaves the colours of one product to review, and says so', async () => {
    const shop = products(600);
    const nodes = matching(shop.slice(0, 400), shop.slice(400), { on: ['name', 'description', 'price'] });
    const { out, notes } = (await project().succeeds(nodes)).nodes.match;
    expect(out).to.equal(0);
    expect(notes.join()).to.match(/pairs left to review, since rows within a list are as alike: \d\d/);
    const review = await project().rows([
      ...nodes,
      { id: 'calls', action: 'Limit', from: 'match.review', params: { rows: 1000 } },
    ]);
    expect(review).to.have.length.above(50);
    expect(review.filter(({ matched }) => matched)).to.eql([]);
  });

  it('does not take the duplicates within both lists for different things', async () => {
    const twice = (from, to) => [...people(from, to), ...retypedPeople(from, to)];
    const lists = [
      [...twice(0, 300), ...people(1000, 1030)],
      [...twice(300, 600), ...retypedPeople(1000, 1030)],
    ];
    expect(f1Of(await matched(...lists, { on: COLUMNS }), 30)).to.equal(1);
  });
});
