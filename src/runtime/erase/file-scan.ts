import { createHash } from 'node:crypto';
import { type Batch } from '../../core/batch/batch.js';
import { findField } from '../../core/diagnostics/names.js';
import { BadValue, Failure } from '../../core/diagnostics/problems.js';
import type { FileRows, FormatRun } from '../../core/table/file-rows.js';
import { scalarParserOf } from '../../core/values/scalar-parse.js';
import { textOf } from '../../core/values/text.js';
import type { Value } from '../../core/values/values.js';
import type { Subject } from '../../objects/erase/subject.js';
import { shownText } from '../../objects/store/shown-text.js';

/** Where a file of some ontology may hold the subject. Each column is given by all the names that it ever had. */
export interface Wanted {
  /** Empty for a file of another family. */
  readonly key: readonly (readonly string[])[];
  readonly links: readonly (readonly string[])[];
}

export interface Scan {
  /** The first line of each record, in order. */
  readonly lines: readonly number[];
  /** The positions of the subject's records among those. */
  readonly found: ReadonlySet<number>;
  /** Of the other good records, with their lines. */
  readonly digest: string;
}

/** Whether a cell holds that part of the key. One that is not of the key's type may, for all that can be told. */
function partTest({ hierarchy, mentions }: Subject, part: number): (text: string | null) => boolean {
  const { type } = hierarchy.key[part];
  const [parse, spell, wanted] = [scalarParserOf(type), textOf(type), mentions.key[part]];
  return (text) => {
    if (text === null || text === wanted) return text !== null;
    if (type.kind === 'STRING') return false;
    try {
      return spell(parse(text.trim())) === wanted;
    } catch (error) {
      if (error instanceof BadValue)
        return text.trim() !== '' && (type.kind !== 'INT' || text.replace(/[^\d-]/g, '') === wanted);
      throw error;
    }
  };
}

const leavesOf = (value: unknown): unknown[] => (Array.isArray(value) ? value.flatMap(leavesOf) : [value]);

/** Undefined where the batch has none of the columns, as that of broken lines. */
function rowTest(subject: Subject, wanted: Wanted, { schema, columns }: Batch): ((row: number) => boolean) | undefined {
  const indexOf = (names: readonly string[]): number => Math.max(...names.map((name) => findField(schema, name)));
  const [key, links] = [wanted.key.map(indexOf), wanted.links.map(indexOf).filter((index) => index >= 0)];
  if (key.includes(-1) || key.length + links.length === 0) return undefined;
  const tests = subject.key.map((_, part) => partTest(subject, part));
  const textAt = (index: number, row: number): string | null => shownText(schema[index].type, columns[index][row]);
  const isTarget = (target: Value): boolean => {
    const parts = leavesOf(target);
    return parts.length === tests.length && parts.every((value, part) => value === subject.key[part]);
  };
  const linksTo = (index: number, row: number): boolean => {
    const [{ type }, value] = [schema[index], columns[index][row]];
    if (value === null) return false;
    if (type.kind === 'ARRAY') return (value as Value[]).some(isTarget);
    if (type.kind !== 'STRING' && type.kind !== 'JSON') return isTarget(value);
    const text = textAt(index, row) as string;
    // A list or a composite key may be JSON in a cell.
    if (/^\s*[[{]/.test(text)) return subject.mentions.perhapsIn(text.replace(/[[\]{}:]/g, ','));
    return tests.length === 1 && tests[0](text);
  };
  return (row) =>
    (key.length > 0 && key.every((index, part) => tests[part](textAt(index, row)))) ||
    links.some((index) => linksTo(index, row));
}

/** Finds the subject's records, rejected ones too. `isBlank` tells the lines that have been emptied. */
export async function scanFile(
  file: FileRows,
  subject: Subject,
  wanted: Wanted,
  run: FormatRun,
  isBlank?: (line: number) => boolean,
): Promise<Scan> {
  const [lines, foundAt, hash] = [[] as number[], new Set<number>(), createHash('sha256')];
  for await (const { out, rejected } of file.read(run)) {
    for (const batch of [out, rejected?.rows]) {
      if (!batch?.length) continue;
      const test = rowTest(subject, wanted, batch);
      if (!test && batch === out && wanted.key.length > 0)
        throw new Failure('missing-property', 'its key has no column');
      const textsOf = (row: number): string[] =>
        batch.schema.map(({ type }, index) => shownText(type, batch.columns[index][row]) ?? '');
      const others: number[] = [];
      batch.origins.lines.forEach((line, row) => {
        // The cells of a bad record may be in the wrong columns.
        const isBroken = batch !== out && wanted.key.length > 0;
        const mentioned = (text: string): boolean =>
          test ? subject.mentions.surelyIn(text) : subject.mentions.perhapsIn(text);
        const isFound = (test?.(row) ?? false) || (isBroken && mentioned(textsOf(row).join('\t')));
        if (!isFound && isBlank?.(line) && textsOf(row).join('') === '') return;
        if (isFound) foundAt.add(lines.length);
        lines.push(line);
        if (!isFound && batch === out) others.push(line);
      });
      if (others.length > 0) hash.update(`${others.join()},`);
    }
  }
  // Bad records come apart from the good ones.
  const order = [...lines.keys()].sort((left, right) => lines[left] - lines[right]);
  const found = new Set(order.flatMap((at, position) => (foundAt.has(at) ? position : [])));
  return { lines: order.map((at) => lines[at]), found, digest: hash.digest('hex') };
}
