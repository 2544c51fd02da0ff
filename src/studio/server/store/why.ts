import { counted } from '../../../core/diagnostics/counts.js';
import { formatIsoTimestamp } from '../../../core/time/calendar.js';
import { originText, type Step } from '../../../objects/provenance/follow.js';
import { type ExplainedClaim, whyOf } from '../../../objects/read/why.js';
import type { Clearance } from '../../../objects/store/clearance.js';
import type { Session } from '../../../objects/store/session.js';
import { cellOf } from '../../cells.js';
import type { RequestOf } from '../../protocol.js';
import type { ShownClaim } from '../../store-protocol.js';

type Fact = readonly [label: string, text: string | null | undefined];

const factsOfStep = ({
  node,
  expressions = [],
  source,
  origin,
  via,
  reply,
  count,
  notes = [],
  cannotTell,
}: Step): Fact[] => [
  ...expressions.map((text): Fact => [`${node} computes`, text]),
  [`${node} takes`, count === undefined ? undefined : counted(count, 'row')],
  [`${node} draws on`, origin ? undefined : source],
  [
    `${node} was answered ${reply?.status}`,
    reply && (reply.body ?? 'the reply is not kept') + (reply.isCut ? '…' : ''),
  ],
  ['through', via && originText(via)],
  ...notes.map((text): Fact => [`${node}:`, text]),
  [`${node} cannot tell:`, cannotTell],
];

function factsOf({ graph, editor, reason, origins, steps, cannotTell }: ExplainedClaim): ShownClaim['facts'] {
  const facts: Fact[] = [
    ['by', editor],
    ['because', reason],
    ['graph', graph],
    ...origins.map((origin): Fact => ['from', originText(origin)]),
    ...steps.flatMap(factsOfStep),
    ['cannot tell:', cannotTell],
  ];
  const known = facts.filter((fact): fact is [string, string] => typeof fact[1] === 'string');
  return [...new Map(known.map((fact) => [JSON.stringify(fact), fact])).values()];
}

export async function why(
  session: Session,
  clearance: Clearance,
  { ontology, key, property }: RequestOf<'why'>,
): Promise<ShownClaim[]> {
  const found = await whyOf(session, ontology, key, property, clearance);
  return (
    found?.claims.map((claim) => ({
      source: claim.source,
      value: cellOf(found.type, claim.value),
      hasWon: claim.source === found.source,
      run: claim.run,
      time: formatIsoTimestamp(claim.time),
      facts: factsOf(claim),
    })) ?? []
  );
}
