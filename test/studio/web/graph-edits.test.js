import { expect } from 'chai';
import { addNode, connect, removeNode, renameNode, waitFor } from '../../../src/studio/web/document/graph-edits.ts';
import { edited, opened, redone, undone, withFile } from '../../../src/studio/web/document/history.ts';

const textOf = (...nodes) => JSON.stringify({ nodes }, null, 2);
const nodesOf = (text) => JSON.parse(text).nodes;
const action = (inputs, params = {}) => ({ name: 'Act', inputs, params });

describe('editing the nodes of a graph', () => {
  const two = textOf({ id: 'a' }, { id: 'b' }, { id: 'c' });
  const fromBoth = (inputs) =>
    nodesOf(connect(connect(two, 'a', 'c', action(inputs)), 'b.rejects', 'c', action(inputs)));

  it('connects as the action takes its inputs', () => {
    expect(fromBoth('one')[2].from).to.equal('b.rejects');
    expect(fromBoth('list')[2].from).to.eql(['a', 'b.rejects']);
    expect(fromBoth('named')[2].from).to.eql({ a: 'a', b_rejects: 'b.rejects' });
    expect(fromBoth(['left', 'right'])[2].from).to.eql({ left: 'a', right: 'b.rejects' });
  });

  it('waits for a node once', () => {
    expect(nodesOf(waitFor(waitFor(two, 'a', 'c'), 'a', 'c'))[2].after).to.eql(['a']);
  });

  it('adds a node after the one that feeds it, with room for its mapping', () => {
    const mapper = action('one', { properties: { mapping: { type: 'object' } }, required: ['mapping'] });
    const node = { id: 'new', action: 'Act', from: 'a', params: { mapping: {} } };
    expect(addNode(two, 'new', mapper, 'a')).to.equal(textOf({ id: 'a' }, node, { id: 'b' }, { id: 'c' }));
  });

  it('closes the gap that a removed node leaves, and drops its other lines', () => {
    const text = textOf(
      { id: 'a' },
      { id: 'b', from: 'a' },
      { id: 'c', from: ['b.rejects', 'b', 'b.rejects'], after: ['b'] },
    );
    expect(nodesOf(removeNode(text, 'b'))).to.eql([{ id: 'a' }, { id: 'c', from: ['a'] }]);
  });

  it('renames a node wherever it is named', () => {
    const text = textOf(
      { id: 'a' },
      { id: 'ab', from: { x: 'a.rejects' }, after: ['a'], params: { stream: 'a', path: 'a' } },
    );
    const writer = action('one', { properties: { stream: { role: 'node' }, path: { role: 'path' } } });
    expect(nodesOf(renameNode(text, 'a', 'z', () => writer))).to.eql([
      { id: 'z' },
      { id: 'ab', from: { x: 'z.rejects' }, after: ['z'], params: { stream: 'z', path: 'a' } },
    ]);
  });
});

describe('the history of edits', () => {
  const start = opened({ text: 'a', version: '1' });

  it('undoes a run of typing in one step, and a pause starts another', () => {
    const typed = edited(edited(edited(start, 'ab', 'field', 0), 'abc', 'field', 100), 'abcd', 'field', 9000);
    expect([undone(typed).text, undone(undone(typed)).text, redone(undone(typed)).text]).to.eql(['abc', 'a', 'abcd']);
  });

  it('follows the file, but not over unsaved edits', () => {
    const file = { text: 'theirs', version: '2' };
    expect(withFile(start, file)).to.include({ text: 'theirs', saved: file });
    expect(withFile(edited(start, 'mine'), file)).to.include({ text: 'mine', saved: start.saved, conflict: file });
  });
});
