import { EDIT_SOURCE } from '../ontology/sources.js';
import type { Clearance } from '../store/clearance.js';
import type { ReadSession } from '../store/session.js';
import { noSuchObject, requireObject } from './find.js';
import { shownLinks } from './hidden-links.js';
import { type HiddenTraces, hiddenTracesOf } from './hidden-traces.js';
import { viewOf } from './view.js';
import { type ExplainedClaim, type Why, whyOf } from './why.js';

/** A reply without its body is also what a write that declassifies leaves. */
const withoutTraces = (claim: ExplainedClaim, { inReplies, inReasons }: HiddenTraces): ExplainedClaim => ({
  ...claim,
  reason: inReasons.includes(claim.run) ? undefined : claim.reason,
  steps: claim.steps.map((step) =>
    inReplies && step.reply ? { ...step, reply: { ...step.reply, body: null, isCut: false } } : step,
  ),
});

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
  const stored = [why.value, ...why.claims.map((claim) => claim.value)];
  const [value, ...values] = link ? await shownLinks(session, link, stored) : stored;
  const traces = await hiddenTracesOf(session, view.hierarchy, key, clearance);
  const claims = why.claims.map((claim, index) => withoutTraces({ ...claim, value: values[index] }, traces));
  return { ...why, value, source: value === null && why.source !== EDIT_SOURCE ? null : why.source, claims };
}
