import type { Origin, Provenance } from '../provenance/follow.js';
import { provenanceOf, type StoredProvenance } from '../provenance/stored.js';
import type { Ontology } from '../ontology/ontology.js';
import { currentColumn, type Layout } from '../store/catalog.js';
import { type Hierarchy, propertiesOf } from '../store/hierarchy.js';
import type { ReadSession } from '../store/session.js';
import { type Claim, claimOf, rankedClaims, standingAfter, type StoredRow, winnerOf } from './claims.js';

/** Follows a claim's value of a property, which may have had another name when it was written. */
export type Follower = (claim: Claim, property: string) => StoredProvenance;

export async function followerOf({ database, catalog }: ReadSession): Promise<Follower> {
  const query = 'SELECT ontology, number, layout FROM store.definitions ORDER BY number DESC';
  const layouts = (await database.rows(query)) as [ontology: string, number: number, layout: string][];
  return (claim, property) => {
    const column = currentColumn(catalog.layouts.get(claim.ontology), property)?.column;
    const then = layouts.find(([ontology, number]) => ontology === claim.ontology && number <= claim.number);
    const stored = then && (JSON.parse(then[2]) as Layout).columns.find((one) => one.column === column);
    return provenanceOf(claim, stored?.property ?? property);
  };
}

/** Where the values of one version came from. */
export interface VersionOrigins {
  /** The input lines of each value that is not NULL, by property. */
  readonly origins: Readonly<Record<string, readonly Origin[]>>;
  /** Of the values that the version's own run brought. Absent where the store has no record of them. */
  readonly brought?: readonly Provenance[];
}

/** Gives the function that reads them for a version of the object that has these rows. */
export async function versionOriginsOf(
  session: ReadSession,
  hierarchy: Hierarchy,
  rows: readonly StoredRow[],
): Promise<(ontology: Ontology, since: number) => Promise<VersionOrigins>> {
  const follow = await followerOf(session);
  // All the values that one source brought in one run have the same row behind them.
  const known = new Map<string, Claim>();
  async function claimAt(row: StoredRow, index: number): Promise<Claim> {
    const key = `${row.from[index] ?? row.written} ${row.source}`;
    if (!known.has(key)) known.set(key, await claimOf(session, rows, row, index));
    return known.get(key) as Claim;
  }

  return async (ontology, since) => {
    const standing = standingAfter(rows, since);
    const origins: [string, readonly Origin[]][] = [];
    const brought: StoredProvenance[] = [];
    for (const property of propertiesOf(hierarchy, ontology)) {
      const index = hierarchy.properties.indexOf(property);
      const ranked = rankedClaims(standing, ontology, property, index);
      const winner = winnerOf(ranked, index);
      if (winner) origins.push([property.name, follow(await claimAt(winner, index), property.name).origins]);
      // A claim that loses in all else still brings the key, and may bring a marking.
      const fresh = ranked.find((row) => row.since === since && row.from[index] === null);
      if (fresh && (fresh === winner || hierarchy.key.includes(property))) {
        brought.push(follow(await claimAt(fresh, index), property.name));
      }
    }
    const isUnrecorded = brought.some(({ cannotTell }) => cannotTell);
    return { origins: Object.fromEntries(origins), brought: isUnrecorded ? undefined : brought };
  };
}
