import { type FileRows, formatOfFile, openFile } from '../../../sdk/formats.js';
import {
  type Batch,
  Failure,
  type FormatDefinition,
  type InputFile,
  Mistake,
  originOf,
  type RunContext,
  STRING,
  textOf,
  withColumns,
} from '../../../sdk/index.js';
import { findField, formatCount, namesOf, quote } from '../../../sdk/values.js';

/** Addresses as compact plain data, so that threads and other machines get them cheaply. */
export interface AddressBook {
  readonly tree: ArrayBufferLike;
  /** A longitude and a latitude for each address. */
  readonly points: Float64Array;
  /** For each address, the places in `texts` of its number, street, postcode, city and country. */
  readonly cells: Uint32Array;
  readonly texts: readonly (string | null)[];
  /** Where rows have trails: each address's line, and each file with the number of addresses up to its end. */
  readonly origins?: { readonly lines: Uint32Array; readonly files: readonly { label: string; end: number }[] };
}

export const TEXTS_EACH = 5;

type Text = string | null;

interface AddressLayout {
  /** The columns that it reads. The first two must be there. */
  readonly columns: readonly string[];
  /** The texts of an address, from the cells of `columns`. */
  textsOf(cells: readonly Text[]): readonly Text[];
}

/** What the Base Adresse Nationale puts for a place that has no number. */
const NO_NUMBER = '99999';

const addressLayouts: readonly AddressLayout[] = [
  {
    columns: ['numero', 'nom_voie', 'rep', 'code_postal', 'nom_commune'],
    textsOf([numero, street, rep, postcode, city]) {
      const num = numero === null || numero === NO_NUMBER ? null : rep === null ? numero : `${numero} ${rep}`;
      return [num, street, postcode, city, 'France'];
    },
  },
  { columns: ['number', 'street', 'postcode', 'city', 'country'], textsOf: (cells) => cells },
];

type Formats = readonly FormatDefinition[];

async function inspect(file: InputFile, formats: Formats): Promise<{ table: FileRows; layout: AddressLayout }> {
  const table = await openFile(formatOfFile(formats, file.label), file, { extraRows: 'keep' });
  const has = (name: string): boolean => findField(table.schema, name) >= 0;
  const layout = addressLayouts.find(({ columns }) => ['lon', 'lat', ...columns.slice(0, 2)].every(has));
  if (layout) return { table, layout };
  const found = namesOf(table.schema).slice(0, 24).join(', ');
  throw new Mistake('not-an-address-file', `${file.label} is no address file: its columns are ${found}`, {
    param: ['service'],
    hint: 'it needs lon and lat, with numero and nom_voie (Base Adresse Nationale) or number and street (OpenAddresses)',
  });
}

export async function checkAddressFiles(files: readonly InputFile[], formats: Formats): Promise<void> {
  for (const file of files) await inspect(file, formats);
}

const badAddress = (batch: Batch, row: number, message: string): Failure =>
  new Failure('bad-address', `${originOf(batch, row)}: ${message}`, {
    hint: 'mend or remove that line of the address file',
  });

/** Batches of the longitude, the latitude and the layout's columns. The file's other columns are not decoded. */
async function* batchesOf(table: FileRows, { columns }: AddressLayout, run: RunContext): AsyncGenerator<Batch> {
  const schema = ['lon', 'lat', ...columns].map((name) => ({ name, type: STRING }));
  const sources = schema.map(({ name }) => findField(table.schema, name));
  for await (const { out, rejected } of table.read(
    run,
    table.schema.map((_, index) => sources.includes(index)),
  )) {
    if (rejected) throw badAddress(rejected.rows, 0, rejected.errors[0]);
    if (!out) continue;
    const texts = sources.map((source) => {
      if (source < 0) return new Array<null>(out.length).fill(null);
      const [{ type }, values] = [table.schema[source], out.columns[source]];
      const text = textOf(type);
      return type.kind === 'STRING' ? values : values.map((value) => (value === null ? null : text(value)));
    });
    yield withColumns(out, schema, texts);
  }
}

const textAt = ({ columns }: Batch, column: number, row: number): Text =>
  (columns[column][row] as Text)?.trim() || null;

function degreesAt(batch: Batch, column: number, row: number, limit: number): number | null {
  const text = textAt(batch, column, row);
  if (text === null) return null;
  // No coordinate reaches a thousand, so a comma in one can only be a decimal comma.
  const degrees = Number(text.includes(',') ? text.replace(',', '.') : text);
  if (Math.abs(degrees) <= limit) return degrees;
  const { name } = batch.schema[column];
  throw badAddress(
    batch,
    row,
    `column "${name}": ${quote(text)} is not a number of degrees from -${limit} to ${limit}`,
  );
}

function joined<Numbers extends Float64Array | Uint32Array>(
  parts: Numbers[],
  Kind: new (length: number) => Numbers,
): Numbers {
  const whole = new Kind(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

export async function loadAddresses(
  files: readonly InputFile[],
  formats: Formats,
  context: RunContext,
): Promise<AddressBook> {
  const { treeOf } = await import('./nearest.js');
  const places = new Map<Text, number>();
  const placeOf = (text: Text): number => {
    const place = places.get(text) ?? places.size;
    // A copy, since a cell is a slice that would keep its whole chunk of the file in memory.
    if (place === places.size) places.set(structuredClone(text), place);
    return place;
  };
  const pointParts: Float64Array[] = [];
  const cellParts: Uint32Array[] = [];
  const lineParts: Uint32Array[] = [];
  const ends: { label: string; end: number }[] = [];
  let [skipped, count] = [0, 0];

  for (const file of files) {
    const { table, layout } = await inspect(file, formats);
    for await (const batch of batchesOf(table, layout, context)) {
      context.signal.throwIfAborted();
      const [points, cells, lines]: number[][] = [[], [], []];
      for (let row = 0; row < batch.length; row++) {
        const lon = degreesAt(batch, 0, row, 180);
        const lat = degreesAt(batch, 1, row, 90);
        if (lon === null || lat === null) continue;
        points.push(lon, lat);
        lines.push(batch.origins.lines[row]);
        for (const text of layout.textsOf(layout.columns.map((_, at) => textAt(batch, at + 2, row)))) {
          cells.push(placeOf(text));
        }
      }
      skipped += batch.length - points.length / 2;
      pointParts.push(new Float64Array(points));
      cellParts.push(new Uint32Array(cells));
      if (context.demand.trails) lineParts.push(new Uint32Array(lines));
      count += lines.length;
    }
    ends.push({ label: file.label, end: count });
  }

  const points = joined(pointParts, Float64Array);
  const labels = files.map(({ label }) => label).join(', ');
  if (points.length === 0) throw new Failure('no-addresses', `${labels} holds no address with coordinates`);
  const leftOut = skipped > 0 ? `; left out ${skipped} without coordinates` : '';
  context.note(`${formatCount(points.length / 2)} addresses in ${labels}${leftOut}`);
  const origins = context.demand.trails ? { lines: joined(lineParts, Uint32Array), files: ends } : undefined;
  return { tree: treeOf(points), points, cells: joined(cellParts, Uint32Array), texts: [...places.keys()], origins };
}
