import { expect } from 'chai';
import fc from 'fast-check';
import { layOut } from '../../../src/studio/web/graph/canvas/layout.ts';
import { linePath } from '../../../src/studio/web/graph/canvas/line-path.ts';

describe('the layout of a graph', () => {
  const chain = (length) =>
    layOut(
      Array(length).fill(56),
      Array.from({ length: length - 1 }, (_, index) => [index, index + 1]),
    );
  const rowsOf = ({ positions }) => new Set(positions.map(({ y }) => y)).size;

  it('keeps a short chain on one row, and breaks a long one', () => {
    expect([rowsOf(chain(4)), rowsOf(chain(12))]).to.eql([1, 3]);
  });

  it('puts the target of a lower socket lower down', () => {
    for (const lines of [
      [
        [0, 1, 28],
        [0, 2, 44],
      ],
      [
        [0, 2, 44],
        [0, 1, 28],
      ],
    ]) {
      const { positions } = layOut([56, 56, 56], lines);
      expect(positions[1].y).to.be.below(positions[2].y);
    }
  });

  it('overlaps no two nodes and draws every line, even with cycles', () => {
    const graphs = fc.integer({ min: 1, max: 16 }).chain((count) => {
      const node = fc.nat(count - 1);
      const heights = fc.array(fc.constantFrom(56, 92), { minLength: count, maxLength: count });
      return fc.tuple(heights, fc.array(fc.tuple(node, node), { maxLength: 24, size: 'max' }));
    });
    const holds = ([heights, lines]) => {
      const { positions, routes } = layOut(heights, lines);
      for (const [index, { x, y }] of positions.entries()) {
        const within = positions.filter((other) => other.x === x && other.y >= y && other.y < y + heights[index]);
        expect(within).to.have.length(1);
      }
      for (const [index, [source, target]] of lines.entries()) {
        expect(linePath(positions[source], positions[target], routes[index]).path).not.to.match(/NaN|Infinity/);
      }
    };
    fc.assert(fc.property(graphs, holds), { seed: 8, numRuns: 150 });
  });
});
