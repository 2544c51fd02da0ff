/** `NULL` is the type of a bare NULL. It fits wherever another type is wanted. */
export type SimpleKind =
  'STRING' | 'BOOLEAN' | 'INT' | 'DOUBLE' | 'DATE' | 'TIMESTAMP' | 'BINARY' | 'GEOPOINT' | 'JSON' | 'NULL';

export interface DecimalType {
  readonly kind: 'DECIMAL';
  readonly precision: number;
  readonly scale: number;
  /** Its scale rests on the values of this run, so a column that is made for it must take more decimals. */
  readonly isMeasured?: true;
}

export interface ArrayType {
  readonly kind: 'ARRAY';
  readonly element: DataType;
}

export interface MapType {
  readonly kind: 'MAP';
  readonly key: DataType;
  readonly value: DataType;
}

export interface StructType {
  readonly kind: 'STRUCT';
  readonly fields: Schema;
}

/** Marks the text of a file's column that nobody gave a type, and that may hold numbers. See undeclared-text.ts. */
export interface UndeclaredText {
  /** Its names in the files that it comes from. */
  readonly columns: readonly string[];
  /** The few of its first values that tell most about its order. */
  readonly numerals: readonly string[];
}

export type DataType =
  { readonly kind: SimpleKind; readonly undeclared?: UndeclaredText } | DecimalType | ArrayType | MapType | StructType;

export interface Field {
  readonly name: string;
  readonly type: DataType;
}

export type Schema = readonly Field[];

export const STRING: DataType = { kind: 'STRING' };
export const BOOLEAN: DataType = { kind: 'BOOLEAN' };
export const INT: DataType = { kind: 'INT' };
export const DOUBLE: DataType = { kind: 'DOUBLE' };
export const DATE: DataType = { kind: 'DATE' };
export const TIMESTAMP: DataType = { kind: 'TIMESTAMP' };
export const BINARY: DataType = { kind: 'BINARY' };
export const GEOPOINT: DataType = { kind: 'GEOPOINT' };
export const JSON_TYPE: DataType = { kind: 'JSON' };
export const NULL_TYPE: DataType = { kind: 'NULL' };

export const decimalOf = (precision: number, scale: number): DecimalType => ({ kind: 'DECIMAL', precision, scale });
const isMeasured = (type: DataType): boolean => type.kind === 'DECIMAL' && type.isMeasured === true;
/** For a type whose scale follows from those of `operands`. */
export const measuredLike = (type: DecimalType, ...operands: readonly DataType[]): DecimalType =>
  operands.some(isMeasured) ? { ...type, isMeasured: true } : type;
export const arrayOf = (element: DataType): ArrayType => ({ kind: 'ARRAY', element });
export const mapOf = (key: DataType, value: DataType): MapType => ({ kind: 'MAP', key, value });
export const structOf = (fields: Schema): StructType => ({ kind: 'STRUCT', fields });

export const isNumeric = ({ kind }: DataType): boolean => kind === 'INT' || kind === 'DOUBLE' || kind === 'DECIMAL';

export const quoteName = (name: string): string =>
  /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) ? name : `\`${name.replaceAll('`', '``')}\``;

/** The type as users write it. */
export function formatType(type: DataType): string {
  switch (type.kind) {
    case 'DECIMAL':
      return `DECIMAL(${type.precision},${type.scale})`;
    case 'ARRAY':
      return `ARRAY<${formatType(type.element)}>`;
    case 'MAP':
      return `MAP<${formatType(type.key)}, ${formatType(type.value)}>`;
    case 'STRUCT':
      return `STRUCT<${type.fields.map((field) => `${quoteName(field.name)}: ${formatType(field.type)}`).join(', ')}>`;
    default:
      return type.kind;
  }
}

export const sameType = (left: DataType, right: DataType): boolean =>
  left === right || (left.kind === right.kind && formatType(left) === formatType(right));
