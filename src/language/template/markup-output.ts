import { BadValue, quote } from '../../data/problems.js';
import type { Datum } from './datum.js';
import { Output } from './output.js';
import { OwnText, type Show } from './own-text.js';

type Place = 'text' | 'tag' | 'attribute' | 'comment' | 'cdata' | 'script';

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const entityOf = (character: string): string => ENTITIES[character] ?? `&#${character.charCodeAt(0)};`;

export const escapeMarkup = (text: string): string => text.replace(/[&<>"']/g, entityOf);

const TOKEN = /<!--|-->|<!\[CDATA\[|\]\]>|<\/?(?:script|style)\b|<(?![\s=\d])|[>"']/gi;
const OUTSIDE_XML = /[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u;
const PLAIN_WORD = /^[\p{L}\p{N}_.:-]*$/u;

/** XML or HTML. Follows the template's own text, since entities protect a value in some places only. */
export class MarkupOutput extends Output {
  private place: Place = 'text';
  private attributeQuote = '';
  private afterTag: Place = 'text';

  constructor(
    show: Show,
    private readonly format: 'xml' | 'html',
  ) {
    super(show);
  }

  write(text: string): void {
    for (const token of text.match(TOKEN) ?? []) this.place = this.placeAfter(token.toLowerCase());
    this.append(text);
  }

  private placeAfter(token: string): Place {
    switch (this.place) {
      case 'text':
        if (token === '<!--') return 'comment';
        if (token === '<![cdata[' && this.format === 'xml') return 'cdata';
        this.afterTag = this.format === 'html' && token.startsWith('<s') ? 'script' : 'text';
        return token.startsWith('<') ? 'tag' : 'text';
      case 'tag':
        this.attributeQuote = token;
        if (token.endsWith('>')) return this.afterTag;
        return token.startsWith('<') ? 'tag' : 'attribute';
      case 'attribute':
        return token === this.attributeQuote ? 'tag' : 'attribute';
      case 'comment':
        return token === '-->' ? 'text' : 'comment';
      case 'cdata':
        return token === ']]>' ? 'text' : 'cdata';
      case 'script':
        return token.startsWith('</') ? 'text' : 'script';
    }
  }

  print(value: Datum): void {
    if (!(value instanceof OwnText)) this.append(this.escape(this.show(value)));
    else value.walk((piece) => (typeof piece === 'string' ? this.write(piece) : this.append(this.escape(piece.text))));
  }

  private escape(text: string): string {
    const isXml = this.format === 'xml';
    if (isXml && OUTSIDE_XML.test(text)) throw new BadValue(`${quote(text)} holds a character that XML cannot hold`);
    switch (this.place) {
      // An XML reader would turn these spaces into others.
      case 'text':
        return isXml ? text.replace(/[&<>"'\r]/g, entityOf) : escapeMarkup(text);
      case 'attribute':
        return isXml ? text.replace(/[&<>"'\r\n\t]/g, entityOf) : escapeMarkup(text);
      case 'comment':
        return escapeMarkup(text).replace(/^-|-(?=-|$)/g, entityOf);
      case 'cdata':
        return text.replace(/^\]?>|(?<=\]\])>|\]$/g, (risky) => `]]>${escapeMarkup(risky)}<![CDATA[`);
      case 'tag':
      case 'script': {
        if (PLAIN_WORD.test(text)) return text;
        const where = this.place === 'tag' ? 'in a tag, outside quotes' : 'in a script or a style';
        throw new BadValue(`${quote(text)} cannot be escaped ${where}; put it in a quoted attribute`);
      }
    }
  }
}
