import type { DataType } from '../../core/values/types.js';
import type { Value } from '../../core/values/values.js';
import type { TypedValue } from '../../engine/index.js';

/** The values of one statement, which reach DuckDB beside its text and never in it. */
export class Bindings {
  readonly values: TypedValue[] = [];

  /** Gives the placeholder. */
  add(type: DataType, value: Value): string {
    return `$${this.values.push({ type, value })}`;
  }
}
