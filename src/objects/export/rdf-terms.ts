import { jsonOf } from '../../core/json/index.js';
import { formatIsoTimestamp } from '../../core/time/calendar.js';
import { isNested } from '../../core/values/cast.js';
import { exactOf, formatExact } from '../../core/values/decimal.js';
import type { DataType } from '../../core/values/types.js';
import type { GeoPoint, Value } from '../../core/values/values.js';
import { shownText } from '../store/shown-text.js';

export const PREFIXES = {
  rdf: 'http://www.w3.org/1999/02/22-rdf-syntax-ns#',
  xsd: 'http://www.w3.org/2001/XMLSchema#',
  geo: 'http://www.opengis.net/ont/geosparql#',
};

export const { xsd: XSD, rdf: RDF } = PREFIXES;
export const RDFS = 'http://www.w3.org/2000/01/rdf-schema#';
export const SHACL = 'http://www.w3.org/ns/shacl#';
/** Stands for the datatype of a term that is an IRI, as it does in JSON-LD. */
export const IRI = '@id';

export interface Term {
  readonly value: string;
  readonly datatype: string;
}

export interface TermMaker {
  /** The usual datatype. A single term may have another. */
  readonly datatype: string;
  term(value: Value): Term;
}

const decimalText = (value: number): string => formatExact(exactOf(value));

/** JSON-LD processors round an xsd:double to 16 digits, so a value that needs 17 goes as an xsd:decimal. */
function doubleTerm(value: number): Term {
  const datatype = `${XSD}double`;
  if (!Number.isFinite(value)) return { datatype, value: Number.isNaN(value) ? 'NaN' : value > 0 ? 'INF' : '-INF' };
  const canonical = value.toExponential(15).replace(/(\d)0*e\+?/, '$1E');
  return Number(canonical) === value
    ? { datatype, value: canonical }
    : { datatype: `${XSD}decimal`, value: decimalText(value) };
}

const plainDatatypes: Partial<Record<DataType['kind'], string>> = {
  BOOLEAN: 'boolean',
  INT: 'integer',
  DECIMAL: 'decimal',
  DATE: 'date',
  BINARY: 'base64Binary',
};

/** For values that are not NULL. A nested one is a JSON literal. */
export function literalsOf(type: DataType): TermMaker {
  const maker = (datatype: string, text: (value: Value) => string): TermMaker => ({
    datatype,
    term: (value) => ({ datatype, value: text(value) }),
  });
  if (isNested(type) || type.kind === 'JSON') return maker(`${RDF}JSON`, jsonOf(type));
  switch (type.kind) {
    case 'DOUBLE':
      return { datatype: `${XSD}double`, term: (value) => doubleTerm(value as number) };
    case 'TIMESTAMP':
      return maker(`${XSD}dateTime`, (value) => formatIsoTimestamp(value as bigint));
    case 'GEOPOINT':
      return maker(`${PREFIXES.geo}wktLiteral`, (value) => {
        const { lat, lon } = value as GeoPoint;
        return `POINT(${decimalText(lon)} ${decimalText(lat)})`;
      });
    default:
      return maker(XSD + (plainDatatypes[type.kind] ?? 'string'), (value) => shownText(type, value) ?? '');
  }
}
