import { expect } from 'chai';
import fc from 'fast-check';
import { getNodeValue } from 'jsonc-parser';
import {
  leastChange,
  moveUp,
  removeAt,
  removeWithHolder,
  renameKey,
  setAt,
  treeOf,
} from '../../../src/studio/web/document/json-text.ts';

const lines = (...texts) => texts.join('\n');
const valueOf = (text) => JSON.parse(JSON.stringify(getNodeValue(treeOf(text))));

describe("editing a graph's text", () => {
  const spread = lines('{', '  "a": 4.0, // four', '  // About b', '  "b": 9007199254740993 // long', '}');

  it('replaces a value and nothing else', () => {
    expect(setAt(spread, ['a'], '"x"')).to.equal(spread.replace('4.0', '"x"'));
  });

  it('adds a member on the line of an object that has one line', () => {
    expect(setAt('{ "a": [1] }', ['b', 'c'], '2')).to.equal('{ "a": [1], "b": { "c": 2 } }');
    expect(setAt('{ "a": [1] }', ['a', 1], '2')).to.equal('{ "a": [1, 2] }');
  });

  it('adds a line and leaves each comment with its own member', () => {
    expect(setAt(spread, ['c'], '1')).to.equal(spread.replace('993 // long', '993, // long\n  "c": 1'));
    expect(setAt(spread, ['c'], '1', leastChange)).to.equal(spread.replace('// four', '// four\n  "c": 1,'));
  });

  it("keeps the file's line ends, indentation and trailing commas", () => {
    const text = '{\r\n\t"a": [],\r\n}';
    expect(setAt(text, ['b'], '1')).to.equal('{\r\n\t"a": [],\r\n\t"b": 1,\r\n}');
    expect(setAt(text, ['a', 0], '1')).to.equal('{\r\n\t"a": [\r\n\t\t1\r\n\t],\r\n}');
  });

  it('removes a member with its comma and its line, but no comment', () => {
    expect(removeAt('{ "a": 1, "b": 2 }', ['a'])).to.equal('{ "b": 2 }');
    expect(removeAt('{ "a": 1, "b": 2 }', ['b'])).to.equal('{ "a": 1 }');
    expect(removeAt('[1, 2]', [0])).to.equal('[2]');
    expect(removeAt(lines('[', '  1,', '  2', ']'), [0])).to.equal(lines('[', '  2', ']'));
    expect(removeAt(spread, ['b'])).to.equal(lines('{', '  "a": 4.0 // four', '  // About b', '  // long', '}'));
  });

  it('renames and moves a key without touching its value', () => {
    expect(moveUp(renameKey('{ "a": 1.0, "2024": 2.0 }', ['a'], 'z'), ['2024'])).to.equal('{ "2024": 2.0, "z": 1.0 }');
  });

  it('moves a member with the comments above and beside it', () => {
    expect(moveUp(spread, ['b'])).to.equal(
      lines('{', '  // About b', '  "b": 9007199254740993, // long', '  "a": 4.0 // four', '}'),
    );
  });

  it('removes an emptied object, unless it holds a comment, below which a new member then goes', () => {
    expect(removeWithHolder('{ "id": 1, "params": { "a": 1 } }', ['params', 'a'])).to.equal('{ "id": 1 }');
    const text = lines('{', '  "params": {', '    // Why', '    "a": 1', '  }', '}');
    expect(setAt(removeWithHolder(text, ['params', 'a']), ['params', 'a'], '1')).to.equal(text);
  });

  it('gives the right value and keeps every comment, however the file is laid out', () => {
    const gap = fc.constantFrom('', ' ', '\n', '\r\n\t', '\n  ', ' /* , ] } */ ', ' // , "\n', ' /* a\n b */');
    const comments = (text) => text.match(/\/\*|\/\//g)?.length ?? 0;
    const layouts = fc.tuple(fc.nat(3), fc.boolean(), fc.boolean(), fc.array(gap, { minLength: 8, maxLength: 8 }));
    const holds = ([count, isList, hasTrailingComma, gaps], pick) => {
      const keys = Array.from({ length: count }, (_, index) => (isList ? index : `k${index}`));
      const members = keys.map((key, at) => `${gaps[2 * at]}${isList ? '' : `"${key}": `}${at}${gaps[2 * at + 1]}`);
      const inside = members.join(',') + (hasTrailingComma && count > 0 ? ',' : '') + gaps[7];
      const text = isList ? `[${inside}]` : `{${inside}}`;
      const before = valueOf(text);
      for (const added of [undefined, leastChange].map((place) => setAt(text, [isList ? count : 'n'], '9', place))) {
        expect(valueOf(added)).to.eql(isList ? [...before, 9] : { ...before, n: 9 });
        expect(comments(added)).to.equal(comments(text));
      }
      if (count === 0) return;
      const moved = moveUp(text, [keys[pick % count]]);
      const order = Object.values(before);
      if (pick % count > 0) order.splice((pick % count) - 1, 2, pick % count, (pick % count) - 1);
      expect([Object.values(valueOf(moved)), comments(moved)]).to.eql([order, comments(text)]);
      const removed = removeAt(text, [keys[pick % count]]);
      const rest = Object.entries(before).filter(([, value]) => value !== pick % count);
      expect(valueOf(removed)).to.eql(isList ? rest.map(([, value]) => value) : Object.fromEntries(rest));
      expect(comments(removed)).to.equal(comments(text));
    };
    fc.assert(fc.property(layouts, fc.nat(), holds), { seed: 8, numRuns: 2000 });
  });
});
