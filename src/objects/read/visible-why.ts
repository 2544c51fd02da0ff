import { jsonOf } from '../../core/json/index.js';
import { EDIT_SOURCE } from '../ontology/sources.js';
import type { Clearance } from '../store/clearance.js';
import type { ReadSession } from '../store/session.js';
import { noSuchObject, requireObject } from './find.js';
import { shownLinks } from './hidden-links.js';
import { viewOf } from './view.js';
import { type Why, whyOf } from './why.js';

/** `whyOf`, without the links to hidden objects. */
export async function visibleWhyOf(
  session: ReadSession,
  name: string,
  key: readonly string[],
  property: string,
  clearance: Clearance,
): Promise<Why> {
  const view = await viewOf(session, name, clearance);
  const object = await requireObject(session, view, key);
  const why = await whyOf(session, name, key, property, clearance);
  if (!why) throw noSuchObject(view.ontology, key);
  const { guardedLinks } = await viewOf(session, object.ontology, clearance);
  const link = guardedLinks.find((each) => each.name === why.property);
  if (!link) return why;
  const [value, ...values] = await shownLinks(session, link, [why.value, ...why.claims.map((claim) => claim.value)]);
  const json = jsonOf(why.type);
  const claims = why.claims.map((claim, index) => {
    if (json(values[index]) === json(claim.value)) return claim;
    // The key may stand in the reply that it was taken from.
    return { ...claim, value: values[index], steps: claim.steps.map(({ reply, ...step }) => step) };
  });
  return { ...why, value, source: value === null && why.source !== EDIT_SOURCE ? null : why.source, claims };
}
