import type { Transform } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { Parser, type Term } from 'n3';
import { messageOf, Mistake } from '../../core/diagnostics/problems.js';
import type { SourceText } from '../../core/json/jsonc.js';
import { RDF } from '../export/rdf-terms.js';

export type RdfSyntax = 'Turtle' | 'JSON-LD' | 'RDF/XML';

interface Triple {
  readonly subject: Term;
  readonly predicate: Term;
  readonly object: Term;
}

/** An IRI, `_:name` for a blank node, or the text of a literal. */
export const idOf = ({ termType, value }: Term): string => (termType === 'BlankNode' ? `_:${value}` : value);
export const isBlank = (id: string): boolean => id.startsWith('_:');

/** What follows the last `#`, `/` or `:`. */
export const localName = (iri: string): string => iri.split(/[#/:]/).findLast((part) => part !== '') ?? iri;

/** The statements of a file, in its order. Those of all its graphs are taken together. */
export class Triples {
  private readonly bySubject = new Map<string, Map<string, Term[]>>();
  private readonly byPredicate = new Map<string, Map<string, Set<string>>>();

  constructor(triples: readonly Triple[]) {
    for (const { subject, predicate, object } of triples) {
      const about = entry(this.bySubject, idOf(subject), () => new Map<string, Term[]>());
      entry(about, predicate.value, (): Term[] => []).push(object);
      const uses = entry(this.byPredicate, predicate.value, () => new Map<string, Set<string>>());
      entry(uses, idOf(object), () => new Set<string>()).add(idOf(subject));
    }
  }

  predicates(subject: string): string[] {
    return [...(this.bySubject.get(subject)?.keys() ?? [])];
  }

  terms(subject: string, predicate: string): readonly Term[] {
    return this.bySubject.get(subject)?.get(predicate) ?? [];
  }

  all(subject: string, ...predicates: string[]): string[] {
    return [...new Set(predicates.flatMap((predicate) => this.terms(subject, predicate).map(idOf)))];
  }

  one(subject: string, ...predicates: string[]): string | undefined {
    return this.all(subject, ...predicates)[0];
  }

  /** Of a text in several languages, the one without a language, else the English one. */
  text(subject: string, ...predicates: string[]): string | undefined {
    const texts = predicates.flatMap((each) => this.terms(subject, each)).filter((term) => term.termType === 'Literal');
    const english = texts.find(({ language }) => /^en\b/i.test(language));
    return (texts.find(({ language }) => !language) ?? english ?? texts[0])?.value;
  }

  /** Without `object`, those that have the predicate at all. */
  subjects(predicate: string, object?: string): string[] {
    const uses = this.byPredicate.get(predicate);
    const sets = object === undefined ? [...(uses?.values() ?? [])] : [uses?.get(object) ?? []];
    return [...new Set(sets.flatMap((set) => [...set]))];
  }

  /** The items of the RDF list that is the subject's value. Undefined if there is none. */
  list(subject: string, predicate: string): Term[] | undefined {
    const head = this.one(subject, predicate);
    if (head === undefined) return undefined;
    return this.reach(head, (cell) => this.all(cell, `${RDF}rest`)).flatMap((cell) => this.terms(cell, `${RDF}first`));
  }

  /** The start, then all that `next` leads to, the nearest first. */
  reach(start: string, next: (id: string) => readonly string[]): string[] {
    const reached = new Set([start]);
    for (const id of reached) for (const further of next(id)) reached.add(further);
    return [...reached];
  }
}

function entry<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as Value;
}

function streamed(parser: unknown, text: string): Promise<Triple[]> {
  const triples: Triple[] = [];
  return new Promise((resolve, reject) => {
    (parser as Transform)
      .on('data', (triple: Triple) => triples.push(triple))
      .on('error', reject)
      .on('end', () => resolve(triples))
      .end(text);
  });
}

async function parse(text: string, syntax: RdfSyntax, baseIRI: string): Promise<Triple[]> {
  if (syntax === 'Turtle') return new Parser({ baseIRI }).parse(text);
  if (syntax === 'RDF/XML') {
    const [{ RdfXmlParser }, { SaxesParser }] = await Promise.all([import('rdfxml-streaming-parser'), import('saxes')]);
    // The RDF parser takes a file that is cut short for a whole one.
    const checker = new SaxesParser();
    checker.on('error', (error) => {
      if (!error.message.includes('entity')) throw error;
    });
    checker.write(text).close();
    return streamed(new RdfXmlParser({ baseIRI, trackPosition: true }), text);
  }
  const { JsonLdParser } = await import('jsonld-streaming-parser');
  const load = (): Promise<never> =>
    Promise.reject(new Error('nothing is fetched; put the context itself in place of its address'));
  return streamed(new JsonLdParser({ baseIRI, documentLoader: { load } }), text);
}

export async function readTriples(file: string, { label, text }: SourceText, syntax: RdfSyntax): Promise<Triples> {
  try {
    return new Triples(await parse(text, syntax, pathToFileURL(file).href));
  } catch (error) {
    const hint = 'it reads JSON Schema as JSON, and SHACL, RDFS or OWL as Turtle, N-Triples, JSON-LD or RDF/XML';
    throw new Mistake('syntax', `cannot read ${label} as ${syntax}: ${messageOf(error).slice(0, 400)}`, { hint });
  }
}
