import fs from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Node } from 'jsonc-parser';
import { labelOf } from '../../core/diagnostics/file-label.js';
import { type JsoncDocument, parseJsonc } from '../../core/json/jsonc.js';

/** A number as it is written, which a double might not hold. */
export class Digits {
  constructor(readonly text: string) {}
}

/** A Map keeps the order of all names. */
export type JsonObject = ReadonlyMap<string, Json>;
export type Json = JsonObject | readonly Json[] | Digits | string | boolean | null;

export const objectIn = (json?: Json): JsonObject | undefined => (json instanceof Map ? json : undefined);
export const textIn = (json?: Json): string | undefined => (typeof json === 'string' ? json : undefined);
export const listIn = (json?: Json): readonly Json[] => (Array.isArray(json) ? (json as Json[]) : []);

function jsonAt(node: Node, text: string): Json {
  const children = node.children ?? [];
  if (node.type === 'array') return children.map((child) => jsonAt(child, text));
  if (node.type === 'number') return new Digits(text.slice(node.offset, node.offset + node.length));
  if (node.type !== 'object') return node.value as Json;
  return new Map(children.map(({ children: [name, value] = [] }) => [name.value as string, jsonAt(value, text)]));
}

function decoded(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

/** A JSON Schema, and the files beside it that its `$ref`s name. */
export class SchemaDocuments {
  readonly root: Json;
  private readonly byAddress = new Map<string, Json>();
  /** What a `$ref` in a schema is relative to: by `$id`, and by the place of its file. */
  private readonly bases = new Map<JsonObject, readonly string[]>();

  constructor(file: string, document: JsoncDocument) {
    this.root = this.add(pathToFileURL(file).href, document);
  }

  /** Undefined for what is not there, or is on the network. */
  resolve(reference: string, from: JsonObject): Json | undefined {
    for (const base of this.bases.get(from) ?? []) {
      const url = URL.parse(reference, base);
      if (!url) continue;
      const [address, fragment = ''] = url.href.split('#');
      let found = this.byAddress.get(address) ?? this.readBeside(address);
      if (fragment !== '' && !fragment.startsWith('/')) found = this.byAddress.get(url.href);
      for (const escaped of decoded(fragment).split('/').slice(1)) {
        const step = escaped.replaceAll('~1', '/').replaceAll('~0', '~');
        found = objectIn(found)?.get(step) ?? listIn(found)[Number(step)];
      }
      if (found !== undefined) return found;
    }
    return undefined;
  }

  private readBeside(address: string): Json | undefined {
    if (!address.startsWith('file:///') || !/\.jsonc?$/i.test(address)) return undefined;
    const file = fileURLToPath(address);
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
    const text = new TextDecoder().decode(fs.readFileSync(file));
    return this.add(address, parseJsonc({ label: labelOf(file, '.'), text }));
  }

  private add(address: string, { tree, text }: JsoncDocument): Json {
    const root = jsonAt(tree, text);
    const visit = (json: Json, outer: string): void => {
      const schema = objectIn(json);
      const id = textIn(schema?.get('$id') ?? schema?.get('id'));
      const named = id === undefined ? undefined : URL.parse(id, outer)?.href.replace(/#$/, '');
      const base = named?.split('#')[0] ?? outer;
      if (schema) {
        const anchor = textIn(schema.get('$anchor'));
        if (named !== undefined && !this.byAddress.has(named)) this.byAddress.set(named, schema);
        if (anchor !== undefined) this.byAddress.set(`${base}#${anchor}`, schema);
        this.bases.set(schema, [base, address]);
      }
      for (const child of schema?.values() ?? listIn(json)) visit(child, base);
    };
    this.byAddress.set(address, root);
    visit(root, address);
    return root;
  }
}
