import type { GroupMark, Mark, TrailRow } from '../../core/batch/trails.js';
import type { Recipe, RecipeLink, RecipeStep } from './recipe.js';

export interface Origin {
  readonly file: string;
  readonly line: number;
}

export const originText = ({ file, line }: Origin): string => `${file}:${line}`;

export interface KeptReply {
  readonly status: number;
  /** Without secrets. Null where the write declassified its rows. */
  readonly body: string | null;
  /** The body is only the start of what the service sent. */
  readonly isCut: boolean;
}

/** One column of one row, where it was read or made. */
export interface Step {
  readonly node: string;
  readonly action: string;
  /** Null where a whole row was counted. */
  readonly column: string | null;
  readonly expressions?: readonly string[];
  /** The file, table or service behind it. */
  readonly source?: string;
  /** The input line that holds it. */
  readonly origin?: Origin;
  /** Its line in a file that the same run wrote, from which `from` leads on. */
  readonly via?: Origin;
  /** The input whose row it was copied from, where the node paired that with a row of another. */
  readonly input?: string;
  readonly reply?: KeptReply;
  /** How many rows its group has. */
  readonly count?: number;
  /** `from` leads to only the first of them. */
  readonly isSample?: boolean;
  readonly notes?: readonly string[];
  /** Why it may rest on more than `from`. */
  readonly cannotTell?: string;
  /** Indexes of other steps. */
  readonly from: readonly number[];
}

export interface Provenance {
  /** The input lines, each once. */
  readonly origins: readonly Origin[];
  /** No step said that it cannot tell. */
  readonly isComplete: boolean;
  /** The first is the stored value's own. */
  readonly steps: readonly Step[];
}

interface Visit {
  readonly step: number;
  readonly row: TrailRow;
  /** The input by which the row came to the step after. */
  readonly input?: string;
}

type Found = Omit<Step, 'node' | 'action' | 'column' | 'from'> & { readonly from?: readonly Visit[] };

type MarkOf<Kind> = Extract<Mark, { 1: Kind }>;

function marksOn<Kind extends Mark[1]>([, , ...marks]: TrailRow, node: string, kind: Kind): MarkOf<Kind>[] {
  return marks.filter((mark): mark is MarkOf<Kind> => mark[0] === node && mark[1] === kind);
}

/** Nothing for the node's main input. */
const inputOf = (node: string, row: TrailRow): string | undefined => marksOn(row, node, 'input').at(0)?.[2];

function readAt({ node, written = [] }: RecipeStep, row: TrailRow): Found {
  const origin = { file: row[0], line: row[1] };
  const mark = marksOn(row, node, 'written').at(0);
  if (!mark) return { origin };
  const [, , writer, before] = mark;
  const step = written.find((one) => one.writer === writer)?.step;
  if (before && step !== undefined) return { via: origin, from: [{ step, row: before }] };
  const doubt = before ? 'with no column of this name' : 'and cannot tell which row became this line';
  return { via: origin, cannotTell: `node "${writer}" wrote this file, ${doubt}` };
}

/** Leaves out the columns that an expression did not come to in this row. */
function wasRead(node: string, row: TrailRow, { read }: RecipeLink): boolean {
  const mark = read && marksOn(row, node, 'read').find(([, , expression]) => expression === read[0]);
  return !mark || mark.slice(3).includes(read[1]);
}

function inputsOf({ node, inputs = [], isCopy }: RecipeStep, row: TrailRow): Visit[] {
  const rows = [row, ...marksOn(row, node, 'with').map(([, , partner]) => partner)];
  const chosen = isCopy ? undefined : marksOn(row, node, 'column').at(0)?.[2];
  const mayBeChosen = inputs.length > 1 && inputs.some(({ column }) => column === chosen);
  const visits = inputs
    .filter((link) => wasRead(node, row, link) && (!mayBeChosen || link.column === chosen))
    .flatMap(({ input, isMain, step }) =>
      rows
        .filter((one) => inputOf(node, one) === (isMain ? undefined : input))
        .map((one) => ({ step, row: one, input })),
    );
  return isCopy ? visits.slice(0, 1) : visits;
}

function groupOf({ node, column, isCopy }: RecipeStep, row: TrailRow): GroupMark | undefined {
  const cells = isCopy ? [] : marksOn(row, node, 'cell');
  if (cells.length === 0) return marksOn(row, node, 'group').at(0);
  return cells.find(([, , name]) => name === column)?.[3] ?? [node, 'group', 0];
}

function madeOfGroup(step: RecipeStep, [, , count, ...rows]: GroupMark): Found {
  if (step.isCopy) return { from: rows.slice(0, 1).flatMap((row) => inputsOf(step, row)) };
  const { row: whole } = step;
  return {
    count,
    isSample: count > rows.length,
    from: rows.flatMap((row) => (whole === undefined ? inputsOf(step, row) : { step: whole, row })),
  };
}

function madeAt(step: RecipeStep, row: TrailRow): Found {
  const { node, source, expressions, inputs = [], own = [], lookups = [], gaps } = step;
  const known = { expressions, source, cannotTell: gaps?.join('; ') };
  const group = groupOf(step, row);
  if (group && (inputs.length > 0 || step.row !== undefined)) return { ...known, ...madeOfGroup(step, group) };

  const from = inputsOf(step, row);
  const notes = new Set<string>();
  if (from.length === 0 && inputs.some((link) => wasRead(node, row, link)) && step.column !== null) {
    notes.add('NULL, since this row has nothing from an input with that column');
  }
  for (const link of own) if (wasRead(node, row, link)) from.push({ step: link.step, row });
  for (const [, , expression, table, entry, site] of marksOn(row, node, 'lookup')) {
    const steps = lookups.find(
      (one) => one.expression === expression && one.table === table && (one.site ?? site) === site,
    )?.steps;
    if (steps && entry) from.push(...steps.map((index) => ({ step: index, row: entry })));
    else if (steps) notes.add(`"${table}" has no entry for the key, and gave its default`);
  }
  const [line, reply] =
    source === undefined ? [] : [marksOn(row, node, 'line').at(0), marksOn(row, node, 'reply').at(0)];
  return {
    ...known,
    input: step.isCopy && from.length > 0 && from[0].row !== row ? from[0].input : undefined,
    origin: line && { file: line[2], line: line[3] },
    reply: reply && { status: reply[2], body: reply[3], isCut: reply[4] },
    notes: notes.size > 0 ? [...notes] : undefined,
    from,
  };
}

function foundAt(step: RecipeStep, row: TrailRow): Found {
  const { trace, source, action, gaps } = step;
  const lost = row.slice(2).find((mark) => (mark as Mark)[1] === 'lost') as Mark | undefined;
  if (lost) return { cannotTell: `node "${lost[0]}" did not hand on where its rows came from` };
  if (trace === 'rows') return madeAt(step, row);
  if (trace === 'lines') return readAt(step, row);
  if (trace === 'source') return { source, notes: ['it has no lines'] };
  return { source, cannotTell: gaps?.join('; ') ?? `${action} cannot tell which rows and columns a value comes from` };
}

/** It copies a column, if only with an expression that is the column's name. */
const handsOn = ({ isCopy, column, source }: RecipeStep, { expressions, count, cannotTell }: Found): boolean =>
  isCopy === true ||
  (expressions?.length === 1 && expressions[0] === column && (source ?? count ?? cannotTell) === undefined);

/** Follows one value back from the step `first`, along the trail of its row. */
export function follow({ steps: all }: Recipe, first: number, start: TrailRow): Provenance {
  const waiting: { step: RecipeStep; found: Found }[] = [];
  const numbers = new Map<TrailRow, Map<number, number>>();

  function numberOf({ step, row }: Visit): number {
    let found = foundAt(all[step], row);
    // A node that only hands the value on is not worth a step.
    while (
      handsOn(all[step], found) &&
      !found.input &&
      found.from?.length === 1 &&
      all[found.from[0].step].column === all[step].column
    ) {
      [{ step, row }] = found.from;
      found = foundAt(all[step], row);
    }
    const ofRow = numbers.get(row) ?? new Map<number, number>();
    numbers.set(row, ofRow);
    if (!ofRow.has(step)) ofRow.set(step, waiting.push({ step: all[step], found }) - 1);
    return ofRow.get(step) as number;
  }

  numberOf({ step: first, row: start });
  const steps: Step[] = [];
  // The list grows as this goes, so that no chain of nodes is too long for the stack.
  for (const { step, found } of waiting) {
    const { node, action, column } = step;
    const given = Object.entries(found).filter(([, value]) => value !== undefined);
    steps.push({ node, action, column, ...Object.fromEntries(given), from: [...new Set(found.from?.map(numberOf))] });
  }
  const origins = new Map(steps.flatMap(({ origin }) => (origin ? [[originText(origin), origin]] : [])));
  return { origins: [...origins.values()], isComplete: !steps.some(({ cannotTell }) => cannotTell), steps };
}
