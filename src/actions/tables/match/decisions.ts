import { buffer } from 'node:stream/consumers';
import { decisionLinesOf } from '../../../sdk/formats.js';
import { type CheckContext, Failure, Mistake } from '../../../sdk/index.js';
import { messageOf, quote } from '../../../sdk/values.js';

const ANSWERS = new Map([
  ...['yes', 'y', 'true', '1'].map((word) => [word, true] as const),
  ...['no', 'n', 'false', '0'].map((word) => [word, false] as const),
]);

/** A line of the file. `left` and `right` are keys. */
export interface WrittenDecision {
  readonly left: string;
  readonly right: string;
  readonly isSame: boolean;
  /** `file:line` */
  readonly origin: string;
}

const badDecisions = (message: string, hint: string): Mistake =>
  new Mistake('bad-decisions', message, { param: ['decisions'], hint });

async function linesOf(bytes: Uint8Array, label: string): ReturnType<typeof decisionLinesOf> {
  try {
    return await decisionLinesOf(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw badDecisions(
      `${label} cannot be read: ${messageOf(error)}`,
      'save it as CSV in UTF-8, with the header left,right,same',
    );
  }
}

async function parseDecisions(bytes: Uint8Array, label: string): Promise<WrittenDecision[]> {
  return (await linesOf(bytes, label)).flatMap(({ left, right, same, line }) => {
    if (same.trim() === '') return [];
    const [isSame, origin] = [ANSWERS.get(same.trim().toLowerCase()), `${label}:${line}`];
    if (isSame !== undefined) return [{ left, right, isSame, origin }];
    throw badDecisions(`"same" is ${quote(same)} at ${origin}`, 'write yes or no, or leave it empty');
  });
}

/** In one list, a pair is the same either way round. */
function withoutRepeats(decisions: readonly WrittenDecision[], isOneList: boolean): WrittenDecision[] {
  const byPair = new Map<string, WrittenDecision>();
  for (const decision of decisions) {
    const { left, right, isSame, origin } = decision;
    const pair = JSON.stringify(isOneList ? [left, right].sort() : [left, right]);
    const earlier = byPair.get(pair) ?? decision;
    if (earlier.isSame !== isSame) {
      const message = `${earlier.origin} and ${origin} disagree on ${quote(left)} and ${quote(right)}`;
      throw badDecisions(message, 'remove one of the two lines');
    }
    byPair.set(pair, earlier);
  }
  return [...byPair.values()];
}

export async function readDecisions(
  path: string | undefined,
  context: CheckContext,
  isOneList: boolean,
): Promise<WrittenDecision[]> {
  if (path === undefined) return [];
  return context.remember('decisions', async () => {
    const files = await context.files.list(path).catch((error: unknown) => {
      if (!(error instanceof Mistake)) throw error;
      throw badDecisions(error.message, 'to start without decisions, make a file with the one line left,right,same');
    });
    const all: WrittenDecision[][] = [];
    for (const file of files) all.push(await parseDecisions(await buffer(file.open()), file.label));
    return withoutRepeats(all.flat(), isOneList);
  });
}

/** What is left of a key once a spreadsheet has taken it for a number. */
function looseKeyOf(key: string): string {
  const plain = key.normalize('NFKC').trim();
  return /^[+-]?0*\d{1,15}(\.\d+)?(e[+-]?\d+)?$/i.test(plain) ? String(Number(plain)) : plain;
}

/** A row may have left its list since it was decided. But `7` for `007` is an answer that would be lost unseen. */
export function refuseRespeltKeys(
  decisions: readonly WrittenDecision[],
  side: 'left' | 'right',
  keys: ReadonlyMap<string, number>,
): void {
  const unknown = decisions.filter((decision) => !keys.has(decision[side]));
  if (unknown.length === 0) return;
  const refuse = (decision: WrittenDecision, fault: string): never => {
    throw new Failure('bad-decisions', `the key ${quote(decision[side])} at ${decision.origin} ${fault}`, {
      hint: 'write it as the input has it, or remove the line; in a spreadsheet, open the columns of keys as text',
    });
  };
  const rounded = unknown.find((decision) => /^\d([.,]\d+)?E\+\d+$/.test(decision[side]));
  if (rounded) refuse(rounded, 'has lost its digits');
  const byLooseKey = new Map(unknown.map((decision) => [looseKeyOf(decision[side]), decision]));
  for (const key of keys.keys()) {
    const respelt = byLooseKey.get(looseKeyOf(key));
    if (respelt) refuse(respelt, 'is spelt otherwise in the input');
  }
}
