import { findName } from '../../core/diagnostics/names.js';
import type { Node, NodeOf } from './ast.js';

/** The fields that are taken from a value, one from the other. Empty for the whole value. */
export type FieldPath = readonly string[];

/** A name or a LOOKUP in an expression, and what is taken from its value. */
export interface Use {
  readonly node: NodeOf<'name' | 'call'>;
  readonly path: FieldPath;
}

function childrenOf(node: Node): readonly Node[] {
  if (node.kind === 'index') return [node.target, node.index];
  if (node.kind === 'lambda') return [node.body];
  if ('target' in node) return [node.target];
  return 'args' in node ? node.args : [];
}

/** The argument that becomes this field, where the node makes a struct and that is plain to see. */
function argumentFor(node: Node, field: string): Node | undefined {
  if (node.kind !== 'call') return undefined;
  const name = node.name.toLowerCase();
  if (name === 'struct') {
    const nameOf = (one: Node, at: number): string =>
      one.kind === 'name' ? one.name : one.kind === 'field' ? one.name.text : `col${at + 1}`;
    return node.args[findName(node.args.map(nameOf), field)];
  }
  if (name !== 'named_struct' && name !== 'to_struct') return undefined;
  const names = node.args.flatMap((one, at) => (at % 2 === 0 && one.kind === 'string' ? one.value : []));
  return names.length * 2 === node.args.length ? node.args[findName(names, field) * 2 + 1] : undefined;
}

/** What the part `wanted` of an expression's value rests on. `narrows` false gives all that it mentions. */
export function usesOf(expression: Node, wanted: FieldPath, narrows = true): Use[] {
  const uses: Use[] = [];
  const waiting: [Node, FieldPath][] = [[expression, wanted]];
  for (const [node, path] of waiting) {
    const argument = narrows && path.length > 0 ? argumentFor(node, path[0]) : undefined;
    if (node.kind === 'name' || (node.kind === 'call' && node.name.toLowerCase() === 'lookup'))
      uses.push({ node, path });
    if (argument) waiting.push([argument, path.slice(1)]);
    else if (node.kind === 'field') waiting.push([node.target, [node.name.text, ...path]]);
    else if (node.kind === 'index' && node.index.kind === 'string')
      waiting.push([node.target, [node.index.value, ...path]]);
    else for (const child of childrenOf(node)) waiting.push([child, []]);
  }
  return uses;
}
