import { conversionOrRefusal, type Decoder, isDocument } from '../../../sdk/databases.js';
import { BadValue, type DataType, type Int, jsonOf, textOf, toInt, type Value } from '../../../sdk/index.js';
import { bufferOf, MAX_PRECISION, quote } from '../../../sdk/values.js';
import * as types from '../../../sdk/index.js';

// A declared type is free text to SQLite. The first of these that it matches decides, much as for its affinity.
const declaredTypes: readonly (readonly [RegExp, DataType])[] = [
  [/^JSON/i, types.JSON_TYPE],
  [/^BOOL/i, types.BOOLEAN],
  [/^(?:DATETIME|TIMESTAMP)/i, types.TIMESTAMP],
  [/^DATE$/i, types.DATE],
  [/INT(?:EGER|\d*)\b(?<!POINT)/i, types.INT],
  [/CHAR|CLOB|TEXT/i, types.STRING],
  [/BLOB|BINARY/i, types.BINARY],
  [/REAL|FLOA|DOUB/i, types.DOUBLE],
];

export function typeOfDeclared(declared: string): DataType | undefined {
  const [, precision, scale = 0] = /^(?:DECIMAL|NUMERIC)\w*\s*\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)/i.exec(declared) ?? [];
  if (+precision > 0 && +precision <= MAX_PRECISION && +scale <= +precision) return types.decimalOf(+precision, +scale);
  return declaredTypes.find(([pattern]) => pattern.test(declared))?.[1];
}

/** Holds numbers with any number of decimals, as text. */
export const UNSIZED_DECIMAL = 'DECIMAL_TEXT';

/** A name with TEXT in it keeps SQLite from turning digits into a number of 15. */
export function columnType(type: DataType): string {
  if (isDocument(type)) return 'JSON_TEXT';
  if (type.kind === 'DECIMAL') return `DECIMAL${type.precision > 15 ? '_TEXT' : ''}(${type.precision},${type.scale})`;
  const names: Partial<Record<DataType['kind'], string>> = {
    // INTEGER would make a key the row id, and so sort the rows.
    INT: 'BIGINT',
    DOUBLE: 'REAL',
    STRING: 'TEXT',
    NULL: 'TEXT',
    BINARY: 'BLOB',
  };
  return names[type.kind] ?? type.kind;
}

export function encoderOf(type: DataType): (value: Value) => unknown {
  if (type.kind === 'INT' || type.kind === 'BOOLEAN') return (value) => BigInt(value as Int | boolean);
  if (type.kind === 'DOUBLE') return (value) => value;
  if (type.kind === 'BINARY') return (value) => bufferOf(value as Uint8Array);
  return isDocument(type) ? jsonOf(type) : textOf(type);
}

/**
 * Text is fetched as bytes, and bytes as hex, because the binding cuts text at a NUL and ends the process at bytes that
 * do not decode. Plain ASCII comes as text after a `t`, which is much faster.
 */
export const fetched = (column: string): string =>
  `CASE typeof(${column})
    WHEN 'blob' THEN 'x' || hex(${column})
    WHEN 'text' THEN iif(length(${column}) = octet_length(${column}) AND ${column} NOT GLOB '*[^ -~]*',
      't' || ${column}, CAST(${column} AS BLOB))
    ELSE ${column} END`;

/** Decodes what `fetched` gives. Each value has its own storage class, whatever its column's declared type. */
export function decoderOf(type: DataType | undefined, encoding: string): Decoder {
  const strict = new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
  const from = (stored: DataType): ((value: Value) => Value) => conversionOrRefusal(stored, type ?? types.JSON_TYPE);
  const [fromInteger, fromReal, fromBlob] = [from(types.INT), from(types.DOUBLE), from(types.BINARY)];
  const fromText = type ? from(types.STRING) : (text: string) => text;
  const text = (cell: Value): string => {
    if (cell instanceof Uint8Array) return new TextDecoder(encoding).decode(cell);
    return typeof cell === 'string' ? cell.slice(1) : String(cell);
  };

  function decode(bytes: Uint8Array): string {
    try {
      return strict.decode(bytes);
    } catch {
      throw new BadValue(
        `${quote(text(bytes))} is not ${encoding} text; declare the column as BINARY to get its bytes`,
      );
    }
  }

  return {
    text,
    value(cell) {
      if (typeof cell === 'bigint') return fromInteger(toInt(cell));
      if (typeof cell === 'number') return fromReal(cell);
      if (cell instanceof Uint8Array) return type?.kind === 'BINARY' ? new Uint8Array(cell) : fromText(decode(cell));
      if ((cell as string).startsWith('t')) return fromText(text(cell));
      if (type) return fromBlob(new Uint8Array(Buffer.from(text(cell), 'hex')));
      throw new BadValue('it holds a BLOB but has no stated type; declare it in "columns" as BINARY, STRING or JSON');
    },
  };
}
