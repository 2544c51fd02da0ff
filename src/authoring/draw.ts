import { type Graph, MAIN_PORT, REJECTS_PORT } from '../graph/graph.js';

/** Mermaid reads quotes, brackets and HTML even inside a label. */
const label = (text: string): string =>
  text.replace(/[^\p{L}\p{N}_ /→-]/gu, (character) => `#${character.codePointAt(0)};`);

/** A Mermaid flowchart: solid arrows carry rows, a crossed one rejects, and dotted ones are `after`. */
export function draw({ nodes }: Graph, direction: 'TD' | 'LR' = 'TD'): string {
  // Ids of our own, since Mermaid reserves words such as `end`.
  const ids = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const boxes = nodes.map(({ id, action }) => `${ids.get(id)}["${label(id)}<br/><i>${label(action)}</i>"]`);
  const arrows = nodes.flatMap(({ id, inputs, after }) => [
    ...inputs.map(({ node, port, name }) => {
      const text = [port === MAIN_PORT ? '' : port, /^\d+$/.test(name) ? '' : name].filter(Boolean).join(' → ');
      return `${ids.get(node)} ${port === REJECTS_PORT ? '--x' : '-->'}${text && `|"${label(text)}"|`} ${ids.get(id)}`;
    }),
    ...after.map((other) => `${ids.get(other)} -.->|after| ${ids.get(id)}`),
  ]);
  return [`flowchart ${direction}`, ...[...boxes, ...arrows].map((line) => `  ${line}`)].join('\n');
}
