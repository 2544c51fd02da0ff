import type { Node } from './ast.js';

function childrenOf(node: Node): readonly Node[] {
  if (node.kind === 'index') return [node.target, node.index];
  if (node.kind === 'lambda') return [node.body];
  if ('target' in node) return [node.target];
  return 'args' in node ? node.args : [];
}

/** Whether it may ask that Lookup node. An id need not be a literal. */
function asks(node: Node, id: string): node is Extract<Node, { kind: 'call' }> {
  if (node.kind !== 'call' || node.name.toLowerCase() !== 'lookup') return false;
  return node.args[0].kind !== 'string' || node.args[0].value === id;
}

/** The fields that an expression takes from the entries of a Lookup node, unless it also uses an entry whole. */
export function lookedUpFields(expression: Node, id: string): string[] | undefined {
  const fields: string[] = [];
  const waiting = [expression];
  for (const node of waiting) {
    if (node.kind === 'field' && asks(node.target, id)) {
      fields.push(node.name.text);
      waiting.push(...node.target.args);
    } else if (asks(node, id)) return undefined;
    else waiting.push(...childrenOf(node));
  }
  return fields;
}
