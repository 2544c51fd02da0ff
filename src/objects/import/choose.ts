import { formatCount } from '../../core/diagnostics/counts.js';
import { nameHint } from '../../core/diagnostics/names.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import type { Source, SourceClass } from './source.js';

/** A vocabulary with more is not drafted whole unless that is asked for. */
const MOST_UNASKED = 50;

export interface Choice {
  /** Names or IRIs. */
  readonly class?: readonly string[];
  readonly all?: boolean;
}

export const nameOf = ({ note, name }: SourceClass): string => (typeof note?.name === 'string' ? note.name : name);

/** `given` is a name in any case, or an IRI. */
export function findClass(classes: readonly SourceClass[], given: string, plural: string): SourceClass {
  const found = [
    classes.filter((each) => each.iri === given || nameOf(each) === given),
    classes.filter((each) => nameOf(each).toLowerCase() === given.toLowerCase()),
  ].find((matches) => matches.length > 0);
  if (!found) {
    throw new Mistake('usage', `there is no class "${given}"`, { hint: nameHint(given, classes.map(nameOf), plural) });
  }
  if (new Set(found.map(({ iri }) => iri)).size > 1) {
    const hint = `give its IRI: ${found.map(({ iri, id }) => iri ?? id).join(' or ')}`;
    throw new Mistake('usage', `several classes are called "${given}"`, { hint });
  }
  return found[0];
}

/** One of our own exports brings the ontologies that it extends or links to. */
function withNeeded(chosen: readonly SourceClass[], classes: readonly SourceClass[]): SourceClass[] {
  const all = new Set(chosen);
  for (const each of all) {
    if (!each.note) continue;
    const links = each.properties(new Set(), () => undefined).map(({ note }) => note?.link);
    for (const other of classes) if ([each.note.extends, ...links].includes(nameOf(other))) all.add(other);
  }
  return [...all];
}

export function chooseClasses(file: string, { language, classes, usual }: Source, choice: Choice): SourceClass[] {
  if (classes.length === 0) {
    const wanted = {
      'JSON Schema': 'no schema of an object with "properties"',
      SHACL: 'no node shape with sh:property',
      'RDFS or OWL': 'no SHACL shape, rdfs:Class or owl:Class',
    }[language];
    throw new Mistake('usage', `${file} has ${wanted}`, {
      hint: 'give a file that describes data, not the data itself',
    });
  }
  if (choice.all) return [...classes];
  if (!choice.class && usual.length > MOST_UNASKED) {
    const hint = `choose with --class, as in --class ${usual.slice(0, 2).map(nameOf).join()}, or take them --all`;
    throw new Mistake('usage', `${file} has ${formatCount(usual.length)} classes`, { hint });
  }
  return withNeeded(choice.class?.map((name) => findClass(classes, name, 'classes')) ?? usual, classes);
}
