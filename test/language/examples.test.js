import { expect } from 'chai';
import { builtinFunctions } from '../../src/language/functions/index.ts';
import { resultOf } from './support.js';

describe('the examples of functions', () => {
  it('exist for every function that works outside a graph', () => {
    const without = builtinFunctions.filter(({ examples }) => examples.length === 0);
    expect(without.map(({ name }) => name)).to.eql(['lookup']);
  });

  for (const { expression, result } of builtinFunctions.flatMap(({ examples }) => examples)) {
    it(`${expression} is ${result}`, () => expect(resultOf(expression)).to.equal(result));
  }
});
