import { formatIsoTimestamp } from '../../core/time/calendar.js';
import { jsonOf } from '../../core/json/index.js';
import { Failure, quote } from '../../core/diagnostics/problems.js';
import { structOf } from '../../core/values/types.js';
import { printable } from '../../core/text/terminal-table.js';
import { originText } from '../../objects/provenance/follow.js';
import { historyOf, readStore, type Version } from '../../objects/read/index.js';
import { shownText } from '../../objects/store/shown-text.js';
import { printLines, sayWithheld, type StoreFlags, timeText } from './output.js';

function jsonLine({ schema, values, time, ...rest }: Version): string {
  const head = JSON.stringify({ ...rest, time: formatIsoTimestamp(time) }).slice(0, -1);
  return `${head},"values":${rest.change === 'removed' ? 'null' : jsonOf(structOf(schema))(values)}}`;
}

const textsOf = ({ schema, values }: Version): Map<string, string | null> =>
  new Map(schema.map(({ name, type }, index) => [name, shownText(type, values[index])]));

/** Empty where the title has said it all. */
function linesByProperty({ origins, source }: Version): Map<string, string> {
  const texts = Object.entries(origins).map(([name, lines]) => [name, lines.map(originText).join(', ')]);
  if (texts.every(([, text]) => text === source)) return new Map();
  return new Map(texts.map(([name, text]) => [name, text && `  (${text})`]));
}

/** A star marks what differs from the version above. */
function textLines(version: Version, previous?: Version): string[] {
  const { change, ontology, run, time, marking, source, undoes, editor, reason } = version;
  const before = previous && change === 'changed' ? textsOf(previous) : undefined;
  const width = Math.max(...version.schema.map(({ name }) => name.length));
  const linesOf = linesByProperty(version);
  const values = [...textsOf(version)].flatMap(([name, text]) => {
    const differs = before !== undefined && (before.get(name) ?? null) !== text;
    return text === null && !differs
      ? []
      : [`  ${differs ? '*' : ' '} ${name.padEnd(width)}  ${text ?? 'NULL'}${linesOf.get(name) ?? ''}`];
  });
  const cause = [
    undoes !== undefined && `a rollback of ${undoes}`,
    editor !== undefined && `an edit by ${editor}: ${reason}`,
    source !== null && `from ${source}`,
  ];
  const title = `${change} by run ${run} at ${timeText(time)} UTC: ${[ontology, marking, ...cause].filter(Boolean).join(', ')}`;
  return [title, ...values].map(printable);
}

export async function history(name: string, key: readonly string[], flags: StoreFlags): Promise<void> {
  const { home, clearance, signal, json } = flags;
  const { versions, withheld, horizon } = await readStore(
    home,
    async (session) => ({ ...(await historyOf(session, name, key, clearance)), horizon: session.catalog.horizon }),
    signal,
  );
  const pruned = horizon && `The versions that had ended by run ${horizon.run} have been pruned.`;
  if (versions.length + withheld === 0) {
    throw new Failure('unknown-object', `${name} has no version of an object with the key ${quote(key.join(', '))}`, {
      hint: pruned,
    });
  }
  await printLines(
    json ? versions.map(jsonLine) : versions.flatMap((version, index) => textLines(version, versions[index - 1])),
    flags,
  );
  sayWithheld(withheld, 'version', name);
  if (pruned) console.error(pruned);
}
