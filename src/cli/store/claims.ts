import { quote } from '../../core/diagnostics/problems.js';
import { jsonOf } from '../../core/json/index.js';
import { formatTable, printable } from '../../core/text/terminal-table.js';
import { type DataType, structOf } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import { DEFAULT_SOURCE } from '../../objects/ontology/sources.js';
import { changesOf, type Conflict, conflictsOf, type ObjectChange } from '../../objects/read/index.js';
import type { ObjectName } from '../../objects/read/object-name.js';
import { editsOf, type StandingEdit } from '../../objects/read/edits.js';
import { shownText } from '../../objects/store/shown-text.js';
import { readStore, withWorkspace } from '../../objects/store/workspace.js';
import { deliver, printLines, sayWithheld, type StoreFlags } from './output.js';

const LINES_A_PIECE = 1000;

const valueJson = (type: DataType, value: Value): string => (value === null ? 'null' : jsonOf(type)(value));

const shown = (type: DataType, value: Value): string =>
  value === null ? 'NULL' : quote(shownText(type, value) as string);

/** As a link holds it: the value itself, or an object of the parts. */
const keyJson = ({ key, keyFields }: ObjectName): string =>
  key.length === 1 ? valueJson(keyFields[0].type, key[0]) : valueJson(structOf(keyFields), key);

async function* linesOf<Item>(items: AsyncIterable<Item>, lineOf: (item: Item) => string): AsyncGenerator<string> {
  const lines: string[] = [];
  for await (const item of items) if (lines.push(`${lineOf(item)}\n`) === LINES_A_PIECE) yield lines.splice(0).join('');
  yield lines.join('');
}

function conflictJson(conflict: Conflict): string {
  const { property, type, claims } = conflict;
  const texts = claims.map(
    ({ source, value }) => `{"source":${JSON.stringify(source)},"value":${valueJson(type, value)}}`,
  );
  return `{"key":${keyJson(conflict)},"property":${JSON.stringify(property)},"claims":[${texts.join()}]}`;
}

export const conflicts = (name: string, flags: StoreFlags & { readonly property?: string }): Promise<void> =>
  withWorkspace(flags.home, flags.signal, async (workspace) => {
    const found = await workspace.withStore((session) => conflictsOf(session, name, flags.clearance, flags));
    await deliver(linesOf(found.conflicts, conflictJson), flags);
    sayWithheld(found.withheld, 'object', name);
  });

function editJson(edit: StandingEdit): string {
  const { ontology, isRemoved, property, value, run, editor, reason } = edit;
  const rest = JSON.stringify({ ontology, isRemoved, run, editor, reason }).slice(1);
  return `{"key":${keyJson(edit)},"property":${JSON.stringify(property.name)},"value":${valueJson(property.type, value)},${rest}`;
}

export async function edits(name: string, flags: StoreFlags & { readonly removed?: boolean }): Promise<void> {
  const found = await readStore(flags.home, (session) => editsOf(session, name, flags), flags.signal);
  const rows = found.edits.map(({ keyTexts, isRemoved, property, value, run, editor, reason }) => [
    `${keyTexts.join(', ')}${isRemoved ? ' (removed)' : ''}`,
    ...[property.name, shown(property.type, value), run, editor, reason],
  ]);
  const header = ['object', 'property', 'value', 'run', 'by', 'reason'];
  if (flags.json) await printLines(found.edits.map(editJson), flags);
  else if (rows.length > 0)
    await printLines(
      [
        formatTable(
          header,
          rows,
          header.map(() => false),
        ),
      ],
      flags,
    );
  else if (found.withheld === 0) console.error(`No ${flags.removed ? 'removed ' : ''}object of ${name} has an edit.`);
  sayWithheld(found.withheld, 'object', name);
}

function changeJson(one: ObjectChange): string {
  const { change, ontology, marking, sources, differences } = one;
  const texts = differences.map(
    ({ property, type, before, after }) =>
      `${JSON.stringify(property)}:{"before":${valueJson(type, before)},"after":${valueJson(type, after)}}`,
  );
  return `${JSON.stringify({ change, ontology, marking, sources }).slice(0, -1)},"key":${keyJson(one)},"differences":{${texts.join()}}}`;
}

function changeText({ change, ontology, keyTexts, title, sources, differences }: ObjectChange): string {
  const key = keyTexts.join(', ');
  const by = sources.length === 0 || sources.join() === DEFAULT_SOURCE ? '' : `, by ${sources.join(', ')}`;
  const lines = [
    `${change === 'unchanged' ? 'claim changed' : change} ${ontology} ${key}${title === key ? '' : ` (${title})`}${by}`,
    ...(change === 'changed' ? differences : []).map(
      ({ property, type, before, after }) => `    ${property}: ${shown(type, before)} → ${shown(type, after)}`,
    ),
  ];
  return lines.map(printable).join('\n');
}

export const changes = (run: string, flags: StoreFlags & { readonly ontology?: string }): Promise<void> =>
  withWorkspace(flags.home, flags.signal, async (workspace) => {
    const found = await workspace.withStore((session) => changesOf(session, run, flags.clearance, flags));
    await deliver(linesOf(found.changes, flags.json ? changeJson : changeText), flags);
    sayWithheld(found.withheld, 'object', `run ${run}`);
  });
