/** Branches that lie deeper stand no further to the right. */
const WIDEST_INDENT = 60;

export interface TreeShape<Item> {
  branchesOf(item: Item): readonly Item[];
  /** The first is its title, and the others stand below that. */
  linesOf(item: Item): readonly string[];
}

/** Draws a tree of any depth. The branches of an item that was shown already are not repeated. */
export function treeLines<Item>(root: Item, shape: TreeShape<Item>): string[] {
  const [lines, shown] = [[] as string[], new Set<Item>()];
  const waiting = [{ item: root, lead: '', indent: '' }];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { item, lead, indent } = next;
    const [branches, [title, ...remarks]] = [shape.branchesOf(item), shape.linesOf(item)];
    const isRepeat = shown.has(item) && branches.length > 0;
    lines.push(`${lead}${title}${isRepeat ? ' (see above)' : ''}`);
    if (isRepeat) continue;
    shown.add(item);
    lines.push(...remarks.map((remark) => `${indent}${branches.length > 0 ? '│' : ' '}  ${remark}`));
    const below = branches.map((branch, at) => {
      const [own, further] = at < branches.length - 1 ? ['├─ ', '│  '] : ['└─ ', '   '];
      return { item: branch, lead: indent + own, indent: indent.length < WIDEST_INDENT ? indent + further : indent };
    });
    waiting.push(...below.reverse());
  }
  return lines;
}
