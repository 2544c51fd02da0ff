import { createHash } from 'node:crypto';
import { BadValue, Mistake, quote } from '../../core/diagnostics/problems.js';
import { fromJson, isJsonArray, jsonOf, JsonSyntaxError, parseJson } from '../../core/json/index.js';
import { type DataType, formatType } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import type { Catalog } from '../store/catalog.js';

/** Where a page ended. It holds nothing that the page did not show, so it needs no secret and outlasts a restart. */
export interface Cursor {
  /** The number of the last run when the first page was read. */
  readonly run: number;
  /** What the page's last row was sorted by. */
  readonly values: readonly Value[];
}

/** What a cursor belongs to. */
export interface Listing {
  /** As JSON. */
  readonly request: unknown;
  readonly types: readonly DataType[];
}

const fingerprintOf = ({ request, types }: Listing): string =>
  createHash('sha256')
    .update(JSON.stringify([request, types.map(formatType)]))
    .digest('base64url')
    .slice(0, 8);

export function cursorText({ run, values }: Cursor, listing: Listing): string {
  const parts = values.map((value, index) => jsonOf(listing.types[index])(value));
  return Buffer.from(`["${fingerprintOf(listing)}",${run},${parts.join()}]`).toString('base64url');
}

export function parseCursor(text: string, listing: Listing, { last, horizon }: Catalog): Cursor {
  const refusal = (fault: string): Mistake =>
    new Mistake('bad-cursor', `the cursor ${quote(text)} ${fault}`, {
      hint: 'take "next" as a page gave it, or start again from the first page',
    });
  try {
    const json = parseJson(Buffer.from(text, 'base64url').toString());
    const [fingerprint, run, ...parts] = isJsonArray(json) ? json : [];
    if (typeof run !== 'bigint' || run < 0) throw refusal('is broken');
    if (fingerprint !== fingerprintOf(listing)) throw refusal('belongs to another query');
    if (parts.length !== listing.types.length || parts.at(-1) === null) throw refusal('is broken');
    if (run > last) throw refusal('belongs to another store');
    if (horizon && run < horizon.number) throw refusal('is of a time that has been pruned');
    return { run: Number(run), values: parts.map((part, index) => fromJson(listing.types[index])(part)) };
  } catch (error) {
    throw error instanceof JsonSyntaxError || error instanceof BadValue ? refusal('is broken') : error;
  }
}
