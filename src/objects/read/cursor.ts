import { createHash } from 'node:crypto';
import { z } from 'zod';
import { BadValue, Mistake, quote } from '../../core/diagnostics/problems.js';
import { scalarParserOf } from '../../core/values/scalar-parse.js';
import { textOf } from '../../core/values/text.js';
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
  const texts = values.map((value, index) => (value === null ? null : textOf(listing.types[index])(value)));
  return Buffer.from(JSON.stringify([fingerprintOf(listing), run, texts])).toString('base64url');
}

export function parseCursor(text: string, listing: Listing, { last }: Catalog): Cursor {
  const refusal = (fault: string): Mistake =>
    new Mistake('bad-cursor', `the cursor ${quote(text)} ${fault}`, {
      hint: 'take "next" as a page gave it, or start again from the first page',
    });
  try {
    const shape = z.tuple([z.string(), z.int().min(0), z.array(z.string().nullable())]);
    const [fingerprint, run, texts] = shape.parse(JSON.parse(Buffer.from(text, 'base64url').toString()));
    if (fingerprint !== fingerprintOf(listing) || texts.length !== listing.types.length) {
      throw refusal('belongs to another query');
    }
    if (run > last) throw refusal('belongs to another store');
    return {
      run,
      values: texts.map((part, index) => (part === null ? null : scalarParserOf(listing.types[index])(part))),
    };
  } catch (error) {
    throw [SyntaxError, z.ZodError, BadValue].some((kind) => error instanceof kind) ? refusal('is broken') : error;
  }
}
