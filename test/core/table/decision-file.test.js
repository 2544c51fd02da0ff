import { expect } from 'chai';
import { decisionLinesOf, withDecision } from '../../../src/core/table/decision-file.ts';

describe('writing a decision', () => {
  const pair = (left, right, same) => ({ left, right, same });

  it('starts a file, and keeps a key that looks like a formula as text', async () => {
    const text = await withDecision('', pair('=1+1', 'a,"b"', 'yes'), false);
    expect(text).to.equal(`left,right,same\n'=1+1,"a,""b""",yes\n`);
    expect(await decisionLinesOf(text)).to.eql([{ ...pair('=1+1', 'a,"b"', 'yes'), line: 2 }]);
  });

  it("replaces the pair's line in a spreadsheet's file, and leaves the others as they are", async () => {
    const top = '\uFEFFSame;Remark;Left;Right\r\n';
    const text = `${top}no;seen;a;b\r\n\r\nYES;"é\r\nè";c;d`;
    const rest = `${top}\r\nYES;"é\r\nè";c;d\r\n`;
    expect(await withDecision(text, pair('b', 'a', 'yes'), true)).to.equal(`${rest}yes;seen;b;a\r\n`);
    expect(await withDecision(text, pair('b', 'a', 'yes'), false)).to.equal(`${text}\r\nyes;;b;a\r\n`);
    expect(await withDecision(`${rest}no;;a;b\r\n`, pair('a', 'b', ''), false)).to.equal(rest);
  });
});
