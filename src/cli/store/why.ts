import { counted } from '../../core/diagnostics/counts.js';
import { Failure, quote } from '../../core/diagnostics/problems.js';
import { printable } from '../../core/text/terminal-table.js';
import { treeLines } from '../../core/text/tree.js';
import type { Value } from '../../core/values/values.js';
import { EDIT_SOURCE } from '../../objects/ontology/sources.js';
import { originText, type Step } from '../../objects/provenance/follow.js';
import { readStore } from '../../objects/read/index.js';
import { type ExplainedClaim, type Why, whyJson, whyOf } from '../../objects/read/why.js';
import { shownText } from '../../objects/store/shown-text.js';
import { printLines, type StoreFlags, timeText } from './output.js';

const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

function headOf(step: Step, steps: readonly Step[]): string {
  const { node, action, column, expressions, source, origin, via, input, count, from, cannotTell } = step;
  const name = column ?? 'the row';
  const place = `[${node}: ${action}]`;
  const formula = expressions?.map(oneLine).join(', ');
  if (via) return `${name}: read from ${originText(via)}, which the run wrote  ${place}`;
  if (origin && source === undefined) return `${name}: read from ${originText(origin)}  ${place}`;
  if (source !== undefined) {
    return `${name}: from ${origin ? originText(origin) : source}${formula ? `, for ${formula}` : ''}  ${place}`;
  }
  if (input !== undefined) return `${name}: from the partner in the input "${input}"  ${place}`;
  const before = from.length === 1 ? steps[from[0]].column : null;
  const isRenamed = !formula && count === undefined && before !== null && before !== column;
  if (isRenamed) return `${name}: from the column ${before}  ${place}`;
  const group = count === undefined ? '' : `, over ${counted(count, 'row')}`;
  const isConstant = from.length === 0 && count === undefined && !cannotTell;
  return `${name}${formula ? ` = ${formula}` : ''}${group}${formula && isConstant ? ', which reads no input' : ''}  ${place}`;
}

function remarksOf({ reply, isSample, notes = [], cannotTell }: Step): string[] {
  const body = reply?.body === null ? '(not kept)' : `${oneLine(reply?.body ?? '')}${reply?.isCut ? '… (cut)' : ''}`;
  return [
    ...(reply ? [`reply ${reply.status}: ${body}`] : []),
    ...(isSample ? ['only its first rows are named, and others may have decided the value'] : []),
    ...notes,
    ...(cannotTell ? [`cannot tell: ${cannotTell}`] : []),
  ];
}

function treeOf(steps: readonly Step[]): string[] {
  if (steps.length === 0) return [];
  return treeLines(steps[0], {
    branchesOf: ({ from }) => from.map((index) => steps[index]),
    linesOf: (step) => [headOf(step, steps), ...remarksOf(step)],
  });
}

function linesLine({ origins, isComplete, steps }: ExplainedClaim): string {
  const lines = origins.map(originText).join(', ');
  if (origins.length === 0) return isComplete ? 'no input line holds it' : 'cannot tell which input lines it came from';
  const isPart = !isComplete || steps.some(({ isSample }) => isSample);
  return `from ${lines}${isPart ? ', among others' : ''}`;
}

function claimLines(claim: ExplainedClaim, { source: winner }: Why, show: (value: Value) => string): string[] {
  const { source, value, run, time, graph, graphFile, editor, reason, cannotTell } = claim;
  const title = `${source}: ${show(value)}${source === winner ? '  (wins)' : ''}`;
  const when = `run ${run} at ${timeText(time)} UTC`;
  const details =
    source === EDIT_SOURCE
      ? [`${when}${editor ? `, by ${editor}` : ''}`, `reason: ${reason}`]
      : [
          `${when}${graph === null ? '' : `, graph ${graph}`}${graphFile === null ? '' : ` (${graphFile})`}`,
          cannotTell ? `cannot tell: ${cannotTell}` : linesLine(claim),
          ...treeOf(claim.steps),
        ];
  return ['', title, ...details.map((line) => `  ${line}`)];
}

/** The last of `words` is the property, and the others are the key. */
export async function why(name: string, first: string, words: readonly string[], flags: StoreFlags): Promise<void> {
  const { home, clearance, signal, json } = flags;
  const [key, property] = [[first, ...words.slice(0, -1)], words[words.length - 1]];
  const found = await readStore(home, (session) => whyOf(session, name, key, property, clearance), signal);
  if (!found) {
    throw new Failure('unknown-object', `${name} has no object with the key ${quote(key.join(', '))}`, {
      hint: 'a marked object needs --clearance, and "finishline store history" shows one that was removed',
    });
  }
  if (json) return printLines([whyJson(found)], flags);
  const show = (value: Value): string => shownText(found.type, value) ?? 'NULL';
  const title = `${found.property} of ${found.ontology} ${key.join(', ')} is ${show(found.value)}`;
  await printLines([title, ...found.claims.flatMap((claim) => claimLines(claim, found, show))].map(printable), flags);
}
