import { jsonOf } from '../data/json.js';
import { textOf } from '../data/text.js';
import type { DataType } from '../data/types.js';
import type { Value } from '../data/values.js';

/** Text for people. Unlike `textOf`, it takes NULL and any bytes. */
export function shownText(type: DataType, value: Value): string | null {
  if (value === null) return null;
  return type.kind === 'BINARY' ? jsonOf(type)(value).slice(1, -1) : textOf(type)(value);
}
