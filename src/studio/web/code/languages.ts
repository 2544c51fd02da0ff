import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { tags } from '@lezer/highlight';

export type Language = 'expression' | 'json' | 'template';

/** Colouring only: the server's check is what understands the text. The first pattern that matches wins. */
type Rules = readonly (readonly [pattern: RegExp, token: string | null])[];

const NUMBER = /^\d+(\.\d+)?(e[+-]?\d+)?/i;

const KEYWORDS =
  /^(and|or|not|is|null|true|false|in|like|ilike|rlike|between|case|when|then|else|end|as|asc|desc|interval|distinct|select|from|where|group|order|by|having|join|left|inner|on|limit|union|with)\b/i;

const rules: Readonly<Record<Language, Rules>> = {
  expression: [
    [/^'([^'\\]|\\.)*'?/, 'string'],
    [/^`[^`]*`?/, null],
    [/^\$[\p{L}\p{N}_.]*/u, 'meta'],
    [NUMBER, 'number'],
    [/^[\p{L}_][\p{L}\p{N}_]*(?=\()/u, 'propertyName'],
    [KEYWORDS, 'keyword'],
    [/^[\p{L}\p{N}_]+/u, null],
  ],
  json: [
    [/^\/\/.*|^\/\*.*?(\*\/|$)/, 'comment'],
    [/^"([^"\\]|\\.)*"(?=\s*:)/, 'propertyName'],
    [/^"([^"\\]|\\.)*"?/, 'string'],
    [NUMBER, 'number'],
    [/^(true|false|null)\b/, 'keyword'],
  ],
  template: [
    [/^\{#.*?(#\}|$)|^##.*/, 'comment'],
    [/^\{%.*?(%\}|$)|^#\{?(if|elseif|else|end|foreach|set|macro|break|stop)\b/, 'keyword'],
    [/^\{\{.*?(\}\}|$)|^\$!?(\{[^}]*\}|[\p{L}_][\p{L}\p{N}_.]*)/u, 'meta'],
  ],
};

export const highlighting = (language: Language): Extension => [
  StreamLanguage.define({
    token(stream) {
      const rule = rules[language].find(([pattern]) => stream.match(pattern));
      if (!rule) stream.next();
      return rule?.[1] ?? null;
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define(
      (['string', 'number', 'keyword', 'comment', 'meta', 'propertyName'] as const).map((name) => ({
        tag: tags[name],
        class: `token-${name}`,
      })),
    ),
  ),
];
