import fs from 'node:fs/promises';
import { formatMegabytes, limits } from '../../core/diagnostics/limits.js';
import { Mistake } from '../../core/diagnostics/problems.js';
import { onDisk } from '../../core/disk/operations.js';
import { keysOf, parseJsonc, type SourceText } from '../../core/json/jsonc.js';
import { decodeBytes } from '../../core/text/decode.js';
import { readJsonSchema } from './json-schema.js';
import { readRdfs } from './rdfs.js';
import { hasShapes, readShacl } from './shacl.js';
import type { Source } from './source.js';
import { type RdfSyntax, readTriples } from './triples.js';

async function readText(file: string): Promise<SourceText> {
  const bytes = await onDisk('read', file, async () => {
    if ((await fs.stat(file)).size <= limits.replyBytes) return fs.readFile(file);
    throw new Mistake('limit', `${file} is too large to import; the limit is ${formatMegabytes(limits.replyBytes)}`);
  });
  const declared = /^<\?xml[^>]*encoding=["']([\w-]+)/.exec(bytes.toString('latin1', 0, 100))?.[1];
  return { label: file, text: (await decodeBytes(bytes, file, declared)).trimEnd() };
}

async function readRdf(source: SourceText, syntax: RdfSyntax): Promise<Source> {
  const triples = await readTriples(source.label, source, syntax);
  return hasShapes(triples) ? readShacl(triples) : readRdfs(triples);
}

/** The content tells the language, since `.json`, `.owl` and `.xml` each stand for several. */
export async function readSource(file: string): Promise<Source> {
  const source = await readText(file);
  const start = source.text.trimStart();
  if (/^<(\?xml|!|[\w:.-]+\s+[\w:]+\s*=)/.test(start)) return readRdf({ ...source, text: start }, 'RDF/XML');
  if (!/^(\{|\/[/*]|\[\s*\{)/.test(start)) return readRdf(source, 'Turtle');
  const document = parseJsonc(source);
  const first = document.tree.type === 'array' ? document.tree.children?.[0] : document.tree;
  const keys = first ? keysOf(first) : [];
  const isLinkedData = keys.some((key) => key.startsWith('@')) && !keys.includes('$schema');
  return isLinkedData ? readRdf(source, 'JSON-LD') : readJsonSchema(file, document);
}
