import { jsonOf } from '../../core/json/index.js';
import { formatIsoTimestamp } from '../../core/time/calendar.js';
import { structOf } from '../../core/values/types.js';
import type { Clearance } from '../store/clearance.js';
import { countOf, type ReadSession } from '../store/session.js';
import { noSuchObject } from './find.js';
import { hideLinks } from './hidden-links.js';
import { hiddenTracesOf } from './hidden-traces.js';
import { historyOf, type Version } from './history.js';
import { keyFilterOf } from './key-filter.js';
import { viewOf } from './view.js';

const contentOf = ({ ontology, change, schema, values }: Version): string =>
  `${ontology} ${change === 'removed'} ${jsonOf(structOf(schema))(values)}`;

type VersionFacts = Pick<Version, 'change' | 'run' | 'ontology' | 'source' | 'undoes' | 'editor' | 'reason'> & {
  readonly time: string;
};

/** What an application is told of a version, beside its object. */
export const versionFactsOf = ({
  change,
  run,
  time,
  ontology,
  source,
  undoes,
  editor,
  reason,
}: Version): VersionFacts => ({
  ...{ change, run, time: formatIsoTimestamp(time), ontology, source },
  ...(undoes !== undefined && { undoes }),
  ...(editor !== undefined && { editor, reason }),
});

/** The history as if nothing beyond the clearance had ever been stored. Oldest first, each with its `objectSchema`. */
export async function visibleHistoryOf(
  session: ReadSession,
  name: string,
  key: readonly string[],
  clearance: Clearance,
): Promise<Version[]> {
  const view = await viewOf(session, name, clearance);
  const { sql, parameters } = keyFilterOf(view.hierarchy, key);
  const isKnown = (await countOf(session, `${view.versions} WHERE ${sql}`, parameters)) > 0;
  const { inReasons } = await hiddenTracesOf(session, view.hierarchy, key, clearance);
  const shown: Version[] = [];
  for (const version of isKnown ? (await historyOf(session, name, key, clearance)).versions : []) {
    const own = await viewOf(session, version.ontology, clearance);
    // Without the dropped properties, of which nothing says any more whether they were links.
    const { schema } = own;
    const values = [...own.ontology.properties.map((_, index) => version.values[index] ?? null), version.marking];
    await hideLinks(session, own.guardedLinks, schema, [values]);
    const before = shown.at(-1);
    const wasThere = before !== undefined && before.change !== 'removed';
    const change =
      version.change === 'removed' || version.change === 'written' ? version.change : wasThere ? 'changed' : 'added';
    const reason = inReasons.includes(version.run) ? undefined : version.reason;
    const next: Version = { ...version, change, reason, schema, values };
    if (wasThere ? contentOf(before) !== contentOf(next) : change !== 'removed') shown.push(next);
  }
  if (shown.length === 0) throw noSuchObject(view.ontology, key);
  return shown;
}
