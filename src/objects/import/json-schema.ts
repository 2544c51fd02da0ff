import path from 'node:path';
import type { JsoncDocument } from '../../core/json/jsonc.js';
import { NOTE_PREFIX } from '../export/notes.js';
import { type Json, listIn, objectIn, SchemaDocuments, textIn } from './json-document.js';
import { allOf, firstText, membersOf, type Parts, partsOf, sayUnsupported, ValueReader } from './json-values.js';
import { type Note, parseNote, type Remark, type Source, type SourceClass, type SourceProperty } from './source.js';

const silent = (): void => undefined;

function noteIn(schema: Json | undefined): Note | undefined {
  const comment = textIn(objectIn(schema)?.get('$comment'));
  return comment?.startsWith(NOTE_PREFIX) ? parseNote(comment.slice(NOTE_PREFIX.length)) : undefined;
}

function propertiesOf(documents: SchemaDocuments, schema: Json, remark: Remark): SourceProperty[] {
  const sayOfClass = (text: string): void => remark(undefined, text);
  const parts = partsOf(documents, [schema], sayOfClass);
  sayUnsupported(parts, sayOfClass, ['anyOf', 'oneOf']);
  if (allOf(parts, 'additionalProperties').some((more) => more !== false)) {
    sayOfClass('"additionalProperties" is left out: an object has only the properties that its ontology lists');
  }
  const required = new Set(allOf(parts, 'required').flatMap(listIn));
  return [...membersOf(parts)].flatMap(([name, schemas]) => {
    const note = noteIn(schemas[0]);
    const say = note?.type === undefined ? (text: string): void => remark(name, text) : silent;
    if (schemas.includes(false)) {
      say('left out: the schema forbids it');
      return [];
    }
    const own = partsOf(documents, schemas, silent);
    const { nullable, ...values } = new ValueReader(documents, say).read(schemas, [parts]);
    // Draft 3 has "required" in the property.
    const isRequired = required.has(name) || allOf(own, 'required').includes(true);
    const description = firstText(own, 'description');
    return { name, description, ...values, required: isRequired && !nullable, note };
  });
}

/** The schema itself, its `$defs` or `definitions`, and the schemas of an OpenAPI document, where they are of objects. */
export function readJsonSchema(file: string, document: JsoncDocument): Source {
  const documents = new SchemaDocuments(file, document);
  const root = objectIn(documents.root);
  const partsIn = (schema: Json | undefined): Parts => partsOf(documents, [schema], silent);
  const groups = [root?.get('$defs'), root?.get('definitions'), objectIn(root?.get('components'))?.get('schemas')];
  const named = groups.flatMap((group) => [...(objectIn(group) ?? [])]);
  // The schema of a file that is a list of objects is that of its items.
  const top = membersOf(partsIn(root)).size > 0 ? root : allOf(partsIn(root), 'items')[0];
  const isAlias = allOf(partsIn(top), 'properties').length > 0 && !objectIn(top)?.has('properties');
  const meant = isAlias && objectIn(top)?.has('$ref') && named.find(([, schema]) => schema === partsIn(top)[1]);
  const title = firstText(partsIn(top), 'title') ?? textIn(root?.get('title'));
  const main: [string, Json] = meant || [title || path.basename(file).replace(/(\.schema)?\.\w+$/i, ''), top ?? null];
  const schemas = [...new Set([main, ...named])].filter(([, schema]) => membersOf(partsIn(schema)).size > 0);
  const classes = schemas.map(([name, schema], index): SourceClass => ({
    id: String(index),
    name,
    description: textIn(objectIn(schema)?.get('description')),
    note: noteIn(schema),
    ancestors: () =>
      partsIn(schema)
        .slice(1)
        .map((part) => String(schemas.findIndex(([, other]) => other === part))),
    key: () => undefined,
    properties: (_, remark) => propertiesOf(documents, schema, remark),
  }));
  return { language: 'JSON Schema', classes, usual: schemas[0] === main ? [classes[0]] : classes, remarks: [] };
}
