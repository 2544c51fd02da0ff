// What runs leave in the home for people to read: the rejected rows of those that failed, and reports.
import { createReadStream, createWriteStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { findName } from '../../core/diagnostics/names.js';
import { namesIn } from '../../core/disk/operations.js';
import { PRIVATE_FILE } from '../../core/disk/private-files.js';
import { FORGOTTEN } from '../../objects/erase/mentions.js';
import type { Subject } from '../../objects/erase/subject.js';
import { reportsFolderOf } from '../run-log.js';
import type { Step } from './steps.js';

export interface RecordsPlan {
  readonly steps: readonly Step[];
  readonly rejectedRows: number;
  readonly reports: number;
}

/** The parts of a report that may quote data. The first three are prose. */
const PROSE = ['message', 'hint', 'notes'];
const QUOTING = [...PROSE, 'reason', 'variables', 'inputs', 'files', 'file', 'source', 'samples', 'url', 'refusals'];

/** JSON.parse would round a long number. */
const parseWithDigits = (json: string): unknown =>
  JSON.parse(
    json.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g, (token, number?: string) => (number ? `"${number}"` : token)),
  );

const leavesOf = (value: unknown): string[] =>
  typeof value === 'object' ? Object.values(value ?? {}).flatMap(leavesOf) : [String(value as string | boolean)];

function isRowOf({ hierarchy, mentions }: Subject, linkNames: readonly string[], line: string): boolean {
  if (mentions.surelyIn(line)) return true;
  try {
    const outer = parseWithDigits(line) as Record<string, unknown>;
    const row = typeof outer._row === 'string' ? (parseWithDigits(outer._row) as typeof outer) : outer;
    const cell = (name: string): unknown => Object.values(row)[findName(Object.keys(row), name)];
    const holds = (value: unknown): boolean =>
      mentions.key.every((part) => leavesOf(value).some((leaf) => leaf.trim() === part));
    if (
      leavesOf(row).some((leaf) => mentions.surelyIn(leaf)) ||
      linkNames.map(cell).some((value) => value && holds(value))
    )
      return true;
    const key = hierarchy.key.map(({ name }) => cell(name));
    if (key.every((part) => part !== undefined && part !== null)) return holds(key);
    // Before it is mapped, a row may have the key in any column.
    const data = Object.entries(row).filter(([name]) => !['_source', '_node'].includes(name));
    return mentions.perhapsIn(leavesOf(data.map(([, value]) => value)).join('\t'));
  } catch {
    return mentions.perhapsIn(line);
  }
}

function scrubbed(value: unknown, erases: (text: string, part: string) => boolean, part?: string): unknown {
  if (typeof value === 'string') return part !== undefined && erases(value, part) ? FORGOTTEN : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((each) => scrubbed(each, erases, part));
  const entries = Object.entries(value).map(([name, each]) => [
    name,
    // The entries of `nodes` are named by the user.
    name === 'nodes' && part === undefined
      ? Object.fromEntries(Object.entries(each as object).map(([id, node]) => [id, scrubbed(node, erases)]))
      : scrubbed(each, erases, part ?? (QUOTING.includes(name) ? name : undefined)),
  ]);
  return Object.fromEntries(entries);
}

/** `newFile` gives a path for a staged file. `linkNames` are those of the properties that link to the subject. */
export async function planRecords(
  home: string,
  subject: Subject,
  linkNames: readonly string[],
  newFile: () => string,
): Promise<RecordsPlan> {
  const steps: Step[] = [];
  const replace = (file: string, staged: string): void =>
    void steps.push({ kind: 'move', staged: path.relative(home, staged), file: path.relative(home, file) });
  const runsWithRows = new Set<string>();
  let [rejectedRows, reports] = [0, 0];

  for (const run of await namesIn(path.join(home, 'rejects'))) {
    for (const name of await namesIn(path.join(home, 'rejects', run))) {
      const [file, staged, before] = [path.join(home, 'rejects', run, name), newFile(), rejectedRows];
      async function* otherRows(): AsyncGenerator<string> {
        for await (const line of createInterface({ input: createReadStream(file) })) {
          if (isRowOf(subject, linkNames, line)) rejectedRows++;
          else yield `${line}\n`;
        }
      }
      await pipeline(otherRows, createWriteStream(staged, { mode: PRIVATE_FILE }));
      if (rejectedRows === before) continue;
      replace(file, staged);
      runsWithRows.add(run);
    }
  }

  for (const name of await namesIn(reportsFolderOf(home))) {
    const file = path.join(reportsFolderOf(home), name);
    const remove = (): void => void steps.push({ kind: 'remove', file: path.relative(home, file) });
    if (name.endsWith('.part')) remove();
    if (!name.endsWith('.json')) continue;
    const text = await fs.readFile(file, 'utf8');
    // A message about one of its rejected rows may quote a value that was never stored.
    const hadRow = runsWithRows.has(path.basename(name, '.json'));
    const erases = (quoted: string, part: string): boolean =>
      (hadRow && PROSE.includes(part)) || subject.mentions.perhapsIn(quoted);
    let after: string;
    try {
      const logged = JSON.parse(text) as { report: unknown };
      after = JSON.stringify({ ...logged, report: scrubbed(logged.report, erases) });
    } catch {
      remove();
      continue;
    }
    if (after === text) continue;
    const staged = newFile();
    await fs.writeFile(staged, after, { mode: PRIVATE_FILE });
    replace(file, staged);
    reports++;
  }
  return { steps, rejectedRows, reports };
}
