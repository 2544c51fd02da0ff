// A node or a variable gets a new name wherever the graph's own text uses the old one.
import type { Node } from 'jsonc-parser';
import { keysOf } from '../../../core/json/jsonc.js';
import { parsePort, portName } from '../../../graph/graph.js';
import type { ActionInfo, JsonSchema, ParamPath } from '../../protocol.js';
import { nodeAt, renameKey, setAt, treeOf } from './json-text.js';
import { type OutlineNode, outlineOf, textAt } from './outline.js';
import { memberSchemaOf, variantFor } from './schema-shapes.js';

type ActionOf = (node: OutlineNode) => ActionInfo | undefined;

interface WrittenText {
  readonly path: ParamPath;
  readonly value: string;
  readonly schema: JsonSchema;
}

function textsIn(node: Node | undefined, path: ParamPath, declared: JsonSchema): WrittenText[] {
  if (!node) return [];
  const schema = variantFor(declared, node);
  if (node.type === 'string') return [{ path, value: node.value as string, schema }];
  const keys = node.type === 'object' ? keysOf(node) : [...(node.children ?? []).keys()];
  return keys.flatMap((key) => textsIn(nodeAt(node, [key]), [...path, key], memberSchemaOf(schema, key)));
}

const parameterTexts = (tree: Node, actionOf: ActionOf): WrittenText[] =>
  outlineOf(tree).flatMap((node) =>
    ['params', 'maxRejects'].flatMap((key) =>
      textsIn(nodeAt(tree, [...node.path, key]), [...node.path, key], actionOf(node)?.params ?? {}),
    ),
  );

const rewritten = (text: string, texts: readonly WrittenText[], rewrite: (written: WrittenText) => string): string =>
  texts.reduce((result, written) => {
    const value = rewrite(written);
    return value === written.value ? result : setAt(result, written.path, JSON.stringify(value));
  }, text);

const WORD = String.raw`[\p{L}\p{N}_]+`;
// The first alternatives pass over quoted text and names.
const inCode = new RegExp(String.raw`'(?:[^'\\]|\\.)*'|"[^"]*"|\x60[^\x60]*\x60|(\$)(${WORD})`, 'gu');
// Nunjucks reads `vars.name`, and Velocity `$name`, `$!name` or `${name}`.
const inTemplate = new RegExp(String.raw`(\bvars\.|\$!?\{?)(${WORD})`, 'gu');

/** Code reads a variable as `$name`, and what a node publishes as `$name.count`. */
function renamedInCode({ value, schema }: WrittenText, old: string, name: string): string {
  if (schema.role !== 'expression' && schema.role !== 'code') return value;
  return value.replace(schema.language === 'template' ? inTemplate : inCode, (whole, sign: string, word?: string) =>
    word === old ? sign + name : whole,
  );
}

/** Also in `from`, `after`, `outputs`, the parameters that name a node, and code. */
export function renameNode(text: string, id: string, name: string, actionOf: ActionOf): string {
  const tree = treeOf(text);
  const outputs = nodeAt(tree, ['outputs']);
  const ports = [
    ...outlineOf(tree).flatMap((node) => [[...node.path, 'id'], ...node.links.map(({ path }) => path)]),
    ...(outputs ? keysOf(outputs) : []).map((key) => ['outputs', key]),
  ].map((path) => ({ path, value: textAt(tree, path) ?? '', schema: { role: 'node' } }));
  const isVariable = nodeAt(tree, ['variables', id]) !== undefined;
  return rewritten(text, [...ports, ...parameterTexts(tree, actionOf)], (written) => {
    if (written.schema.role !== 'node') return isVariable ? written.value : renamedInCode(written, id, name);
    const { node, port } = parsePort(written.value);
    return node === id ? portName(name, port) : written.value;
  });
}

export function renameVariable(text: string, old: string, name: string, actionOf: ActionOf): string {
  const tree = treeOf(text);
  const others = ['variables', 'ontologies', 'plugins'].flatMap((key) => textsIn(nodeAt(tree, [key]), [key], {}));
  const used = rewritten(text, [...others, ...parameterTexts(tree, actionOf)], (written) => {
    const value = renamedInCode(written, old, name);
    if (written.schema.role === 'code') return value;
    return value.replace(/\$\$\{|\$\{([^{}]*)\}/g, (whole, word?: string) => (word === old ? `\${${name}}` : whole));
  });
  return renameKey(used, ['variables', old], name);
}
