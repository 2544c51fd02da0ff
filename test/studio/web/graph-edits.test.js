import { expect } from 'chai';
import { addNode, connect, removeNode, waitFor } from '../../../src/studio/web/document/graph-edits.ts';
import {
  changed,
  edited,
  emptied,
  opened,
  redone,
  reloaded,
  undone,
  withFile,
} from '../../../src/studio/web/document/history.ts';
import { removeWithHolder, setAt, treeOf } from '../../../src/studio/web/document/json-text.ts';
import { renameNode, renameVariable } from '../../../src/studio/web/document/renaming.ts';
import { reshaped } from '../../../src/studio/web/document/reshaping.ts';
import { suggestMapping } from '../../../src/studio/web/forms/mapping-suggestions.ts';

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
    expect(nodesOf(removeNode(text, 'b'))).to.eql([{ id: 'a' }, { id: 'c', from: ['a'], after: ['a'] }]);
  });

  it('hands the `after` of a removed node to those that followed it', () => {
    const text = textOf(
      { id: 'w' },
      { id: 'a' },
      { id: 'b', from: 'a', after: ['w'] },
      { id: 'c', from: 'b' },
      { id: 'd', after: ['b'] },
    );
    expect(nodesOf(removeNode(text, 'b')).slice(2)).to.eql([
      { id: 'c', from: 'a', after: ['w'] },
      { id: 'd', after: ['a', 'w'] },
    ]);
  });

  it('puts a new node into every line from the main port, unless it is to be a branch', () => {
    const text = textOf(
      { id: 'a' },
      { id: 'b', from: { left: 'a', right: 'a.rejects' } },
      { id: 'c', from: ['a'], after: ['a'] },
    );
    const inputs = (isBranch) => nodesOf(addNode(text, 'new', action('one'), 'a', isBranch)).map(({ from }) => from);
    expect(inputs(false)).to.eql([undefined, 'a', { left: 'new', right: 'a.rejects' }, ['new']]);
    expect(inputs(true)).to.eql([undefined, 'a', { left: 'a', right: 'a.rejects' }, ['a']]);
  });

  it('replaces a fixed input only where it is named', () => {
    const text = textOf({ id: 'x' }, { id: 'j', from: { left: 'a', right: 'b' } });
    expect(connect(text, 'x', 'j', action(['left', 'right']))).to.equal(text);
    expect(nodesOf(connect(text, 'x', 'j', action(['left', 'right']), 'right'))[1].from).to.eql({
      left: 'a',
      right: 'x',
    });
  });

  it('renames a variable in paths, expressions and templates, but not in quoted text or in longer names', () => {
    const paramsOf = (name) => ({
      path: `\${${name}}/$\${n}/\${n2}`,
      columns: { a: `$${name} + $n2 // '$n' // \`$n\`` },
      template: `{{ vars.${name} }} $${name} $!{${name}} {{ vars.n2 }}`,
    });
    const graphOf = (name) => ({
      variables: { [name]: 1, n2: `\${${name}}` },
      nodes: [{ id: 'a', params: paramsOf(name) }],
    });
    const properties = {
      path: { type: 'string', role: 'path' },
      columns: {
        anyOf: [
          { type: 'array', items: { type: 'string' } },
          { type: 'object', additionalProperties: { type: 'string', role: 'expression' } },
        ],
      },
      template: { type: 'string', role: 'code', language: 'template' },
    };
    const renamed = renameVariable(JSON.stringify(graphOf('n')), 'n', 'least', () =>
      action('one', { type: 'object', properties }),
    );
    expect(JSON.parse(renamed)).to.eql(graphOf('least'));
  });

  it('renames a node wherever it is named', () => {
    const text = textOf(
      { id: 'a' },
      {
        id: 'ab',
        from: { x: 'a.rejects' },
        after: ['a'],
        params: { stream: 'a', path: 'a', where: '$a.out > $ab.out' },
      },
    );
    const writer = action('one', {
      properties: {
        stream: { type: 'string', role: 'node' },
        path: { type: 'string', role: 'path' },
        where: { type: 'string', role: 'expression' },
      },
    });
    expect(nodesOf(renameNode(text, 'a', 'z', () => writer))).to.eql([
      { id: 'z' },
      {
        id: 'ab',
        from: { x: 'z.rejects' },
        after: ['z'],
        params: { stream: 'z', path: 'a', where: '$z.out > $ab.out' },
      },
    ]);
  });
});

describe('changing the form of a value', () => {
  const list = { type: 'array', items: { type: 'string' } };
  const record = { type: 'object', additionalProperties: { type: 'string', role: 'expression' } };
  const as = (text, from, to) => reshaped(text, treeOf(text), from, to);

  it('goes from a list to names and back, with its comments', () => {
    const text = '[\n  // The key\n  "id",\n  "home town" // as spelt\n]';
    const named = as(text, list, record);
    expect(named).to.equal('{\n  // The key\n  "id": "id",\n  "home town": "`home town`" // as spelt\n}');
    expect(as(named, record, list)).to.equal(text);
    expect(as(as('["a"]', list, { type: 'string' }), { type: 'string' }, list)).to.equal('["a"]');
  });

  it('gives nothing where something would be lost', () => {
    expect([as('{ "a": "b + 1" }', record, list), as('["a", "b"]', list, { type: 'string' })]).to.eql([
      undefined,
      undefined,
    ]);
  });
});

describe('suggesting a mapping', () => {
  const fields = (types) => Object.entries(types).map(([name, type]) => ({ name, type }));

  it('goes by names, then by their words, then by a type that only one column has', () => {
    const properties = fields({
      fullName: 'STRING',
      screens: 'INT',
      opened: 'DATE',
      place: 'GEOPOINT',
      equipe: 'STRING',
    });
    const columns = fields({
      full_name: 'STRING',
      nb_screens: 'INT',
      since: 'DATE',
      lat: 'DOUBLE',
      lon: 'DOUBLE',
      Équipe: 'STRING',
    });
    expect(Object.fromEntries(suggestMapping(properties, columns))).to.eql({
      fullName: 'full_name',
      screens: 'nb_screens',
      opened: 'since',
      place: 'GEOPOINT(lat, lon)',
      equipe: 'Équipe',
    });
  });

  it('does not choose between two, or across types', () => {
    const columns = fields({ first_name: 'STRING', last_name: 'STRING', seats_since: 'DATE' });
    expect(suggestMapping(fields({ name: 'STRING', seats: 'INT' }), columns)).to.eql([]);
  });
});

describe('the history of edits', () => {
  const start = opened({ text: 'a', version: '1' });

  it('undoes a run of typing in one step, and a pause starts another', () => {
    const typed = edited(edited(edited(start, 'ab', 'field', 0), 'abc', 'field', 100), 'abcd', 'field', 9000);
    expect([undone(typed).text, undone(undone(typed)).text, redone(undone(typed)).text]).to.eql(['abc', 'a', 'abcd']);
  });

  it('cannot undo its way over a change that was made outside', () => {
    const file = { text: 'theirs', version: '2' };
    const saved = { ...edited(start, 'mine'), saved: { text: 'mine', version: '1b' } };
    expect(undone(withFile(saved, file)).text).to.equal('theirs');
    const loaded = reloaded(withFile(edited(start, 'mine'), file), file);
    expect(undone(loaded)).to.include({ text: 'mine', saved: start.saved, conflict: file });
  });

  it('puts a value that is cleared and typed again back among its comments', () => {
    const textWith = (where) => `{ "params": {\n  // Why\n  "where": "${where}", // So\n  "a": 1,\n  "b": 2\n} }`;
    const path = ['params', 'where'];
    const cleared = emptied(opened({ text: textWith('x') }), (text) => removeWithHolder(text, path), 'where');
    expect(cleared.text).not.to.include('where');
    expect(changed(cleared, (text) => setAt(text, path, '"y"'), 'where').text).to.equal(textWith('y'));
  });

  it('follows the file, but not over unsaved edits', () => {
    const file = { text: 'theirs', version: '2' };
    expect(withFile(start, file)).to.include({ text: 'theirs', saved: file });
    expect(withFile(edited(start, 'mine'), file)).to.include({ text: 'mine', saved: start.saved, conflict: file });
  });
});
