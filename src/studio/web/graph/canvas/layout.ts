import { Graph, layout } from '@dagrejs/dagre';
import { NODE_WIDTH } from './shape.js';

const COLUMN_GAP = 72;
const COLUMN_STEP = NODE_WIDTH + COLUMN_GAP;
const BAND_GAP = 64;
const LANE_STEP = 8;
export const LEAST_REACH = 30;
const MOST_LINES_TURNING = 4;

// A usual canvas and not the real one, so that nodes stay put when a pane is resized.
const CANVAS = { width: 900, height: 440 };

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** One step of a line, to the left edge of the next column. */
export interface Hop {
  /** Absent in the last, which ends at the socket. */
  readonly to?: Point;
  /** Where it runs back to the left, and how far from the nodes it turns. */
  readonly turn?: { readonly y: number; readonly reach: number };
}

export interface Layout {
  readonly positions: readonly Point[];
  readonly routes: readonly (readonly Hop[])[];
  readonly width: number;
  readonly height: number;
}

/** Its ends are indexes of nodes. `drop` is how far down on its source it starts. */
export type Line = readonly [source: number, target: number, drop?: number];

/** Something that takes up room in a column: a node, or a line that passes. */
interface Slot {
  readonly column: number;
  readonly top: number;
  readonly height: number;
}

function inColumns(heights: readonly number[], lines: readonly Line[]): { nodes: Slot[]; passages: Slot[][] } {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 32, edgesep: 20, ranksep: COLUMN_GAP });
  heights.forEach((height, index) => graph.setNode(`n${index}`, { width: NODE_WIDTH, height }));
  // Dagre puts the target of an earlier line lower down.
  for (const [source, target] of lines.toSorted(([, , left = 0], [, , right = 0]) => left - right).reverse()) {
    if (source !== target) graph.setEdge(`n${source}`, `n${target}`, {});
  }
  layout(graph);
  const centres = heights.map((_, index) => graph.node(`n${index}`) as Point);
  const columns = [...new Set(centres.map(({ x }) => Math.round(x)))].sort((left, right) => left - right);
  const columnAt = (x: number): number => columns.indexOf(Math.round(x));
  const nodes = centres.map(({ x, y }, index) => ({
    column: columnAt(x),
    top: y - heights[index] / 2,
    height: heights[index],
  }));
  const passages = lines.map(([source, target]) =>
    ((graph.edge(`n${source}`, `n${target}`)?.points ?? []) as Point[])
      .map(({ x, y }) => ({ column: columnAt(x), top: y, height: 0 }))
      .filter(({ column }) => column > nodes[source].column && column < nodes[target].column),
  );
  return { nodes, passages };
}

/** Where each band lies when the columns are broken, like text, into bands of `length`. */
function bandsOf(slots: readonly Slot[], length: number): { top: number; shift: number; bottom: number }[] {
  let next = 0;
  const count = Math.floor(Math.max(...slots.map(({ column }) => column)) / length) + 1;
  return Array.from({ length: count }, (_, band) => {
    const own = slots.filter(({ column }) => Math.floor(column / length) === band);
    const [top, shift] = [next, next - Math.min(...own.map((slot) => slot.top))];
    const bottom = shift + Math.max(...own.map((slot) => slot.top + slot.height));
    next = bottom + BAND_GAP;
    return { top, shift, bottom };
  });
}

/** The length of band that shows the graph largest, without turning many lines at once. */
function bestLength(slots: readonly Slot[], spans: readonly Line[], columns: number): number {
  const crossing = Array.from(
    { length: columns },
    (_, cut) => spans.filter(([from, to]) => from < cut && cut <= to).length,
  );
  let best = { length: columns, zoom: 0 };
  for (let length = columns; length >= Math.min(columns, 3); length--) {
    if (crossing.some((count, cut) => cut % length === 0 && count > MOST_LINES_TURNING)) continue;
    const height = bandsOf(slots, length).at(-1)?.bottom ?? 0;
    const zoom = Math.min(0.85, CANVAS.width / (length * COLUMN_STEP), CANVAS.height / height);
    if (zoom > best.zoom * 1.1) best = { length, zoom };
  }
  return best.length;
}

/** Left to right. A long graph goes on below, since most are a chain that would else be too small to read. */
export function layOut(heights: readonly number[], lines: readonly Line[]): Layout {
  if (heights.length === 0) return { positions: [], routes: [], width: 0, height: 0 };
  const { nodes, passages } = inColumns(heights, lines);
  const slots = [...nodes, ...passages.flat()];
  const spans = lines.map(([source, target]): Line => [nodes[source].column, nodes[target].column]);
  const length = bestLength(slots, spans, Math.max(...nodes.map(({ column }) => column)) + 1);
  const bands = bandsOf(slots, length);
  const bandOf = ({ column }: Slot): number => Math.floor(column / length);
  const pointOf = (slot: Slot): Point => ({
    x: (slot.column % length) * COLUMN_STEP,
    y: slot.top + bands[bandOf(slot)].shift,
  });

  const lanes = bands.map(() => 0);
  function turnBetween(from: Slot, to: Slot): Hop['turn'] {
    if (bandOf(from) === bandOf(to) && from.column < to.column) return undefined;
    const lane = (lanes[bandOf(to)]++ % MOST_LINES_TURNING) * LANE_STEP;
    return { y: bands[bandOf(to)].top - BAND_GAP / 2 + lane, reach: LEAST_REACH + lane };
  }
  const routes = lines.map(([source, target], index) => {
    const stops = [nodes[source], ...passages[index], nodes[target]];
    return stops.slice(1).map((stop, step) => ({
      to: step < passages[index].length ? pointOf(stop) : undefined,
      turn: turnBetween(stops[step], stop),
    }));
  });
  return {
    positions: nodes.map(pointOf),
    routes,
    width: length * COLUMN_STEP - COLUMN_GAP,
    height: bands[bands.length - 1].bottom,
  };
}
