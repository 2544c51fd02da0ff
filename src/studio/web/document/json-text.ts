// Edits of JSON with comments that touch only what they must. Values go in as text, so `4.0` and long integers stay.
import { createScanner, type Node } from 'jsonc-parser';
import { nearestNode, parseJsonc } from '../../../core/json/jsonc.js';
import type { ParamPath } from '../../protocol.js';

export const treeOf = (text: string): Node => parseJsonc({ label: 'graph', text }).tree;

export function nodeAt(tree: Node, path: ParamPath): Node | undefined {
  const { node, isExact } = nearestNode(tree, path);
  return isExact ? node : undefined;
}

export const sourceOf = (text: string, node: Node): string => text.slice(node.offset, endOf(node));

export const objectText = (members: readonly (readonly [string, string])[]): string =>
  members.length === 0 ? '{}' : `{ ${members.map(([key, json]) => `${JSON.stringify(key)}: ${json}`).join(', ')} }`;

export const listText = (items: readonly string[]): string => `[${items.join(', ')}]`;

export const lineEndOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

export const endOf = (node: Node): number => node.offset + node.length;

export const splice = (text: string, from: number, to: number, inserted = ''): string =>
  text.slice(0, from) + inserted + text.slice(to);

const lineStartOf = (text: string, offset: number): number => text.lastIndexOf('\n', offset - 1) + 1;

/** Nothing unless the node is the first thing on its line. */
function indentOf(text: string, node: Node): string | undefined {
  const before = text.slice(lineStartOf(text, node.offset), node.offset);
  return /^[ \t]*$/.test(before) ? before : undefined;
}

const memberOf = (node: Node): Node => (node.parent?.type === 'property' ? node.parent : node);

function commaAfter(text: string, member: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(member));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Past the comments that follow on the same line. */
function pastComments(text: string, offset: number): number {
  const trivia = /(?:[ \t]*(?:\/\/[^\r\n]*|\/\*[^]*?\*\/))*/y;
  trivia.lastIndex = offset;
  return offset + (trivia.exec(text)?.[0].length ?? 0);
}

/** On a line of its own where its neighbours have one. A line break in `member` is followed by tabs, one a level. */
function insertMember(text: string, container: Node, index: number, member: string): string {
  const lineEnd = lineEndOf(text);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const onLine = (indent: string): string =>
    `\n${member}`.replace(/\n(\t*)/g, (_, tabs: string) => lineEnd + indent + step.repeat(tabs.length));
  const inline = member.replace(/\n\t*/g, ' ');
  const siblings = container.children ?? [];
  const [previous, next] = [siblings[index - 1], siblings[index]] as (Node | undefined)[];
  const open = container.offset + 1;

  const neighbour = next ?? previous;
  if (!neighbour) {
    const outer = indentOf(text, memberOf(container));
    const isBare = text.slice(open, endOf(container) - 1).trim() === '';
    const padding = container.type === 'object' ? ' ' : '';
    if (!isBare) {
      // Below the comments, which were written about what stood there.
      const closing = /\r?\n([ \t]*)$/.exec(text.slice(open, endOf(container) - 1));
      const at = open + (closing?.index ?? 0);
      return splice(text, at, at, closing ? onLine(closing[1] + step) : padding + inline);
    }
    const content = outer === undefined ? padding + inline + padding : onLine(outer + step) + lineEnd + outer;
    return splice(text, open, endOf(container) - 1, content);
  }

  const indent = indentOf(text, neighbour);
  if (indent === undefined) {
    return next
      ? splice(text, next.offset, next.offset, `${inline}, `)
      : splice(text, endOf(neighbour), endOf(neighbour), `, ${inline}`);
  }
  const comma = previous ? commaAfter(text, previous) : container.offset;
  if (comma !== undefined) {
    const at = pastComments(text, comma + 1);
    return splice(text, at, at, `${onLine(indent)},`);
  }
  const end = endOf(neighbour);
  const at = pastComments(text, end);
  return splice(text, end, at, `,${text.slice(end, at)}${onLine(indent)}`);
}

/** Where a new key goes among those that its object has. `isSpread` when these have a line each. */
export type Placement = (keys: readonly unknown[], isSpread: boolean) => number;

const atEnd: Placement = (keys) => keys.length;

/** For an object whose order means nothing. At the very end it would also change the line above, by a comma. */
export const leastChange: Placement = (keys, isSpread) => (isSpread ? keys.length - 1 : keys.length);

/** Replaces the value at `path`, or adds it with whatever leads to it. A number one past a list's end appends. */
export function setAt(text: string, path: ParamPath, json: string, place: Placement = atEnd): string {
  const tree = treeOf(text);
  const existing = nodeAt(tree, path);
  if (existing) return splice(text, existing.offset, endOf(existing), json);
  const [parentPath, step] = [path.slice(0, -1), path[path.length - 1]];
  const parent = nodeAt(tree, parentPath);
  if (parent?.type !== (typeof step === 'number' ? 'array' : 'object')) {
    return setAt(text, parentPath, typeof step === 'number' ? listText([json]) : objectText([[step, json]]), place);
  }
  const siblings = parent.children ?? [];
  if (typeof step === 'number') return insertMember(text, parent, siblings.length, json);
  const last = siblings.at(-1);
  const keys = siblings.map((property): unknown => property.children?.[0].value);
  const index = place(keys, last !== undefined && indentOf(text, last) !== undefined);
  return insertMember(text, parent, index, `${JSON.stringify(step)}: ${json}`);
}

export function insertAt(text: string, listPath: ParamPath, index: number, json: string): string {
  const list = nodeAt(treeOf(text), listPath);
  return list?.type === 'array' ? insertMember(text, list, index, json) : setAt(text, [...listPath, 0], json);
}

/** The comments around it stay. */
export function removeAt(text: string, path: ParamPath): string {
  const node = nodeAt(treeOf(text), path);
  const member = node && memberOf(node);
  if (!member?.parent) return text;
  const { parent } = member;
  const siblings = parent.children ?? [];
  const comma = commaAfter(text, member);
  let before = text.slice(0, member.offset);
  let after = (comma === undefined ? text : splice(text, comma, comma + 1)).slice(endOf(member));
  if (indentOf(text, member) === undefined) before = before.replace(/[ \t]+$/, '');
  else if (/^[ \t]*\r?\n/.test(after)) [before, after] = [before.replace(/[ \t]+$/, ''), after.replace(/^.*\r?\n/, '')];
  else after = after.replace(/^[ \t]+/, '');
  if (before.endsWith('[')) after = after.replace(/^ /, '');
  if (siblings.length === 1 && /^\s*[\]}]/.test(after) && before.slice(parent.offset + 1).trim() === '') {
    return before.trimEnd() + after.trimStart();
  }
  const previous = siblings[siblings.indexOf(member) - 1] as Node | undefined;
  const spare = comma === undefined && previous ? commaAfter(text, previous) : undefined;
  return (spare === undefined ? before : splice(before, spare, spare + 1)) + after;
}

export function renameKey(text: string, path: ParamPath, name: string): string {
  const key = nodeAt(treeOf(text), path)?.parent?.children?.[0];
  return key ? splice(text, key.offset, endOf(key), JSON.stringify(name)) : text;
}

/** Removes a value, and its list or object if nothing is left in that, not even a comment. */
export function removeWithHolder(text: string, path: ParamPath): string {
  const removed = removeAt(text, path);
  const holder = nodeAt(treeOf(removed), path.slice(0, -1));
  const isEmpty = removed !== text && holder && /^[[{]\s*[\]}]$/.test(sourceOf(removed, holder));
  return isEmpty ? removeAt(removed, path.slice(0, -1)) : removed;
}

type Span = readonly [from: number, to: number];

/** A member from its first comment on, and the comments that end its line, if it does end one. */
function spansOf(text: string, member: Node, previous?: Node): { own: Span; remark?: Span } {
  const opening = (previous ? (commaAfter(text, previous) as number) : (member.parent as Node).offset) + 1;
  const from = text.slice(opening, member.offset).includes('\n') ? pastComments(text, opening) : opening;
  const start = member.offset - text.slice(from, member.offset).trimStart().length;
  const end = (commaAfter(text, member) ?? endOf(member) - 1) + 1;
  const remarkEnd = pastComments(text, end);
  const endsLine = /^[ \t]*\r?\n/.test(text.slice(remarkEnd));
  return { own: [start, endOf(member)], remark: endsLine ? [end, remarkEnd] : undefined };
}

/** Exchanges a member with the one before it. Each takes its comments along. */
export function moveUp(text: string, path: ParamPath): string {
  const node = nodeAt(treeOf(text), path);
  const member = node && memberOf(node);
  const siblings = member?.parent?.children ?? [];
  const index = member ? siblings.indexOf(member) : 0;
  if (index === 0) return text;
  const [upper, lower] = [index - 1, index].map((at) => spansOf(text, siblings[at], siblings[at - 1]));
  const spans =
    upper.remark && lower.remark ? [upper.own, upper.remark, lower.own, lower.remark] : [upper.own, lower.own];
  const texts = spans.map((span) => text.slice(...span));
  return spans.reduceRight(
    (result, [from, to], at) => splice(result, from, to, texts[(at + spans.length / 2) % spans.length]),
    text,
  );
}
