import { formatIsoTimestamp } from '../../../core/time/calendar.js';
import { changesOf, listRuns } from '../../../objects/read/index.js';
import type { Clearance } from '../../../objects/store/clearance.js';
import type { Session } from '../../../objects/store/session.js';
import { shownText } from '../../../objects/store/shown-text.js';
import type { RequestOf } from '../../protocol.js';
import type { Listing, ShownChange, StoreRun } from '../../store-protocol.js';
import { shownDifference } from './differences.js';
import { DEFAULT_LIMIT, listingOf, namedOf } from './listings.js';

export const storeRuns = async (session: Session): Promise<StoreRun[]> =>
  (await listRuns(session)).reverse().map(({ run, time, graph, undoes, editor }) => ({
    run,
    time: formatIsoTimestamp(time),
    graph: graph ?? undefined,
    undoes: undoes ?? undefined,
    editor: editor ?? undefined,
  }));

export async function changes(
  session: Session,
  clearance: Clearance,
  request: RequestOf<'changes'>,
): Promise<Listing<ShownChange>> {
  const { run, offset, limit = DEFAULT_LIMIT } = request;
  const { changes: found, withheld } = await changesOf(session, run, clearance, { offset, limit: limit + 1 });
  return listingOf(found, { limit, withheld }, (one) => ({
    ...namedOf(one),
    change: one.change,
    differences: (one.change === 'changed' ? one.differences : []).flatMap(({ property, type, before, after }) =>
      shownDifference(property, shownText(type, before), shownText(type, after)),
    ),
  }));
}
