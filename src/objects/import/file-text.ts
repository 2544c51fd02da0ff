import { BadValue, Mistake } from '../../core/diagnostics/problems.js';
import { parseJsonc } from '../../core/json/jsonc.js';
import { declarationOf } from '../ontology/declaration.js';
import type { Declaration } from '../ontology/ontology.js';

/** The keys of an ontology file, or of one of its properties. */
export type Stated = Readonly<Record<string, unknown>>;

const WIDTH = 120;

const entriesOf = (stated: Stated): [string, unknown][] =>
  Object.entries(stated).filter(([, value]) => value !== undefined);

/** A value of a rule is held as text. It is written bare where that says the same. */
function valueText(value: unknown, isBare: boolean): string {
  if (Array.isArray(value)) return `[${value.map((each) => valueText(each, isBare)).join(', ')}]`;
  const isPlain = typeof value === 'string' && /^(true|false|-?(0|[1-9]\d{0,13})(\.\d{1,9})?)$/.test(value);
  return isBare && isPlain ? value : JSON.stringify(value);
}

function propertyText(name: string, stated: Stated): string {
  const hasBareValues = /^(ARRAY<)?(INT|DOUBLE|DECIMAL|BOOLEAN)/.test(String(stated.type));
  const parts = entriesOf(stated).map(
    ([key, value]) =>
      `${JSON.stringify(key)}: ${valueText(value, hasBareValues && ['enum', 'min', 'max'].includes(key))}`,
  );
  const start = `    ${JSON.stringify(name)}: {`;
  const line = `${start} ${parts.join(', ')} }`;
  return line.length < WIDTH ? line : `${start}\n      ${parts.join(',\n      ')}\n    }`;
}

/** An ontology file, laid out as a person would. */
export function fileText(head: Stated, properties: ReadonlyMap<string, Stated>): string {
  const lines = entriesOf(head).map(([key, value]) => `  ${JSON.stringify(key)}: ${valueText(value, false)},\n`);
  const body = [...properties].map(([name, stated]) => propertyText(name, stated)).join(',\n');
  return `{\n${lines.join('')}  "properties": {${body && `\n${body}\n  `}}\n}\n`;
}

export const declarationIn = (label: string, text: string): Declaration => declarationOf(parseJsonc({ label, text }));

/** The property without the parts that an ontology file cannot hold. Undefined if it cannot be one at all. */
export function loadable(name: string, stated: Stated, say: (text: string) => void): Stated | undefined {
  try {
    declarationIn('a draft', fileText({ name: 'DRAFT' }, new Map([[name, stated]])));
    return stated;
  } catch (error) {
    if (!(error instanceof Mistake || error instanceof BadValue)) throw error;
    const part = error instanceof Mistake ? error.details.param?.[2] : undefined;
    if (part === undefined || (stated.type === 'JSON' && part === 'type'))
      return void say(`left out: ${error.message}`);
    say(`${part === 'type' ? 'taken as JSON' : `"${part}" is left out`}: ${error.message}`);
    return loadable(name, { ...stated, [part]: part === 'type' ? 'JSON' : undefined }, say);
  }
}
