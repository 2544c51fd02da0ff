import { jsonOf } from '../../core/json/index.js';
import { formatIsoTimestamp } from '../../core/time/calendar.js';
import type { DataType } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import type { StoredProvenance } from '../provenance/stored.js';
import type { Clearance } from '../store/clearance.js';
import type { ReadSession } from '../store/session.js';
import { claimsOf } from './claims.js';
import { followerOf } from './value-origins.js';

export interface ExplainedClaim extends StoredProvenance {
  /** `edit` for a correction by hand, which has a reason and no steps. */
  readonly source: string;
  readonly value: Value;
  /** The run that brought this value, which a later run may have repeated. */
  readonly run: string;
  readonly time: bigint;
  readonly graph: string | null;
  readonly editor?: string;
  readonly reason?: string;
}

export interface Why {
  readonly ontology: string;
  readonly property: string;
  readonly type: DataType;
  readonly value: Value;
  /** That of the claim which won. Null where no source has a value. */
  readonly source: string | null;
  /** In order of trust. */
  readonly claims: readonly ExplainedClaim[];
}

/** Nothing where there is no such object within the clearance. */
export async function whyOf(
  session: ReadSession,
  ontology: string,
  key: readonly string[],
  property: string,
  clearance: Clearance,
): Promise<Why | undefined> {
  const found = await claimsOf(session, ontology, key, property, clearance);
  if (!found) return undefined;
  const { name, type } = found.property;
  const follow = await followerOf(session);
  const claims = found.claims.map((claim): ExplainedClaim => {
    const { source, value, run, time, graph, editor, reason } = claim;
    return { source, value, run, time, graph, editor, reason, ...follow(claim, name) };
  });
  return { ontology: found.ontology.name, property: name, type, value: found.value, source: found.source, claims };
}

/** Values are spelled as `store export` spells them. */
export function whyJson({ type, value, claims, ...head }: Why): string {
  const withValue = (own: Value, rest: object): string =>
    `{"value":${own === null ? 'null' : jsonOf(type)(own)},${JSON.stringify(rest).slice(1, -1)}`;
  const texts = claims.map(
    ({ value, ...rest }) => `${withValue(value, { ...rest, time: formatIsoTimestamp(rest.time) })}}`,
  );
  return `${withValue(value, head)},"claims":[${texts.join(',')}]}`;
}
