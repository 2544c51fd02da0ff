import { type Hop, LEAST_REACH, type Point } from './layout.js';
import { NODE_WIDTH } from './shape.js';

const RADIUS = 12;
/** Lines that turn side by side differ in `reach`, and their labels by this many times as much. */
const LABEL_SPREAD = 9;

function turning(from: Point, to: Point, { y, reach }: NonNullable<Hop['turn']>): string {
  const [right, left] = [from.x + reach, to.x - reach];
  const [first, second] = [Math.sign(y - from.y) * RADIUS, Math.sign(to.y - y) * RADIUS];
  return [
    `H${right - RADIUS} q${RADIUS},0 ${RADIUS},${first} V${y - first} q0,${first} ${-RADIUS},${first}`,
    `H${left + RADIUS} q${-RADIUS},0 ${-RADIUS},${second} V${to.y - second} q0,${second} ${RADIUS},${second} H${to.x}`,
  ].join(' ');
}

/** The SVG path of a line, and the middle of its first hop, for the label. */
export function linePath(start: Point, end: Point, route: readonly Hop[]): { path: string; middle: Point } {
  let from = start;
  const parts = route.map(({ to: passage, turn }) => {
    const to = passage ?? end;
    const half = (from.x + to.x) / 2;
    const middle = turn
      ? { x: half + (turn.reach - LEAST_REACH) * LABEL_SPREAD, y: turn.y }
      : { x: half, y: (from.y + to.y) / 2 };
    const path = turn ? turning(from, to, turn) : `C${half},${from.y} ${half},${to.y} ${to.x},${to.y}`;
    from = { x: to.x + NODE_WIDTH, y: to.y };
    return { path: passage ? `${path} H${from.x}` : path, middle };
  });
  return { path: `M${start.x},${start.y} ${parts.map(({ path }) => path).join(' ')}`, middle: parts[0].middle };
}
