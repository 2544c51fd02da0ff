// Some parameters take one value, a list, or values by name. A change between those keeps what was written.
import type { Node } from 'jsonc-parser';
import { quoteName } from '../../../core/values/types.js';
import type { JsonSchema } from '../../protocol.js';
import { endOf, listText, sourceOf, splice } from './json-text.js';
import { asSchema, shapeOf } from './schema-shapes.js';

/** What stands by a column's name for that same column. */
const sameColumn = (name: string, record: JsonSchema): string =>
  asSchema(record.additionalProperties).role === 'expression' ? quoteName(name) : name;

/** With other brackets and other members, and the comments between them as they were. */
function rebuilt(text: string, holder: Node, brackets: string, members: readonly string[]): string {
  const replaced = (holder.children ?? []).reduceRight(
    (result, member, index) => splice(result, member.offset, endOf(member), members[index]),
    text.slice(0, endOf(holder) - 1),
  );
  const inside = replaced.slice(holder.offset + 1);
  const isOneLine = inside.trim() !== '' && !inside.includes('\n');
  const padding = brackets === '{}' ? ' ' : '';
  return brackets[0] + (isOneLine ? padding + inside.trim() + padding : inside) + brackets[1];
}

/** The JSON of `node`, whose schema is `from`, in the shape of `to`. Nothing where that shape cannot say the same. */
export function reshaped(text: string, node: Node, from: JsonSchema, to: JsonSchema): string | undefined {
  const members = node.children ?? [];
  switch (`${shapeOf(from)} ${shapeOf(to)}`) {
    case 'scalar list':
      return listText([sourceOf(text, node)]);
    case 'list scalar':
      return members.length === 1 ? sourceOf(text, members[0]) : undefined;
    case 'list record': {
      const names = members.map(({ value }): unknown => value);
      if (!names.every((name) => typeof name === 'string') || new Set(names).size < names.length) return undefined;
      const entries = names.map((name) => `${JSON.stringify(name)}: ${JSON.stringify(sameColumn(name, to))}`);
      return rebuilt(text, node, '{}', entries);
    }
    case 'record list': {
      const entries = members.map(({ children = [] }) => children.map(({ value }) => value as string));
      if (entries.some(([name, value]) => value !== sameColumn(name, from))) return undefined;
      const names = entries.map(([name]) => JSON.stringify(name));
      return rebuilt(text, node, '[]', names);
    }
    default:
      return undefined;
  }
}
