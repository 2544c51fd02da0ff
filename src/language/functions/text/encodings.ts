import { createHash } from 'node:crypto';
import { isBase64 } from '../../../core/json/values.js';
import { BadValue, quote } from '../../../core/diagnostics/problems.js';
import { bufferOf, bytesOf, decodeUtf8 } from '../../../core/values/scalar-text.js';
import { BINARY, INT, STRING, isNumeric, type DataType } from '../../../core/values/types.js';
import type { Int, Value } from '../../../core/values/values.js';
import type { Call } from '../../expression/call.js';
import { strict, type Compiled } from '../../expression/compiled.js';
import { defineFunction } from '../define-function.js';
import { checkCharacters } from '../size-limits.js';

/** The `compile` of a function of bytes, which takes text as its UTF-8. With `anyValue`, it takes a number as text too. */
const onBytes =
  (type: DataType, run: (bytes: Buffer, number: Int) => Value, anyValue = false) =>
  (call: Call): Compiled => {
    const { kind } = call.argument(0).type;
    if (!anyValue && !['BINARY', 'STRING', 'JSON', 'NULL'].includes(kind))
      call.refuse(0, 'text or bytes', 'CAST it to STRING');
    const subject = call.argument(0, kind === 'BINARY' ? BINARY : STRING);
    const operands = call.count > 1 ? [subject, call.argument(1, INT)] : [subject];
    return strict(type, operands, (value: string | Uint8Array, number: Int) =>
      run(typeof value === 'string' ? Buffer.from(value) : bufferOf(value), number),
    );
  };

const digest = (algorithm: string, bytes: Buffer): string => createHash(algorithm).update(bytes).digest('hex');

function spell(bytes: Buffer, encoding: 'hex' | 'base64'): string {
  checkCharacters(bytes.length * (encoding === 'hex' ? 2 : 4 / 3));
  return bytes.toString(encoding);
}

function encodingOf(charset: string): 'utf8' | 'latin1' | 'ascii' {
  const encoding = { 'UTF-8': 'utf8', 'ISO-8859-1': 'latin1', 'US-ASCII': 'ascii' }[charset.toUpperCase()];
  if (encoding === undefined) throw new BadValue(`${quote(charset)} is none of UTF-8, ISO-8859-1 and US-ASCII`);
  return encoding as 'utf8' | 'latin1' | 'ascii';
}

export const encodingFunctions = [
  defineFunction({
    signature: 'octet_length(value)',
    summary: 'The number of bytes in UTF-8.',
    examples: [{ expression: "octet_length('Nîmes')", result: '6' }],
    compile: onBytes(INT, (bytes) => bytes.length, true),
  }),
  defineFunction({
    signature: 'ascii(text)',
    summary: 'The code point of the first character, or 0.',
    examples: [{ expression: "ascii('€')", result: '8364' }],
    parameters: ['STRING'],
    returns: 'INT',
    run: (text) => text.codePointAt(0) ?? 0,
  }),
  defineFunction({
    signature: 'chr(code)',
    aliases: ['char'],
    summary: 'The character of a code from 0 to 255. A larger code is taken modulo 256.',
    examples: [{ expression: 'chr(233)', result: 'é' }],
    parameters: ['INT'],
    returns: 'STRING',
    run: (code) => (code < 0 ? '' : String.fromCharCode(Number(BigInt(code) % 256n))),
  }),
  defineFunction({
    signature: 'encode(text, charset)',
    summary: 'The bytes of a text in UTF-8, ISO-8859-1 or US-ASCII.',
    examples: [{ expression: "encode('é', 'ISO-8859-1')", result: "X'E9'" }],
    parameters: ['STRING', 'STRING'],
    returns: 'BINARY',
    run(text, charset) {
      const bytes = bytesOf(text, encodingOf(charset));
      if (bufferOf(bytes).toString(encodingOf(charset)) === text) return bytes;
      throw new BadValue(`${quote(text)} cannot be written in ${charset}`);
    },
  }),
  defineFunction({
    signature: 'decode(bytes, charset)',
    summary: 'The text that bytes spell in UTF-8, ISO-8859-1 or US-ASCII.',
    examples: [{ expression: "decode(X'E9', 'ISO-8859-1')", result: 'é' }],
    parameters: ['BINARY', 'STRING'],
    returns: 'STRING',
    run: (bytes, charset) =>
      encodingOf(charset) === 'latin1' ? bufferOf(bytes).toString('latin1') : decodeUtf8(bytes),
  }),
  defineFunction({
    signature: 'base64(value)',
    summary: 'Bytes or text in Base64, with a line break after every 76 characters.',
    examples: [{ expression: "base64('Rex')", result: 'UmV4' }],
    compile: onBytes(STRING, (bytes) => spell(bytes, 'base64').replace(/.{76}(?=.)/g, '$&\r\n')),
  }),
  defineFunction({
    signature: 'unbase64(text)',
    summary: 'The bytes that Base64 spells. CAST them to STRING for text.',
    examples: [{ expression: "CAST(unbase64('UmV4') AS STRING)", result: 'Rex' }],
    parameters: ['STRING'],
    returns: 'BINARY',
    run(text) {
      if (!isBase64(text.replace(/\s/g, ''))) throw new BadValue(`${quote(text)} is not Base64`);
      return bytesOf(text, 'base64');
    },
  }),
  defineFunction({
    signature: 'hex(value)',
    summary: 'A number, bytes or text in hexadecimal.',
    examples: [{ expression: 'hex(4095)', result: 'FFF' }],
    compile: (call) =>
      isNumeric(call.argument(0).type)
        ? strict(STRING, call.arguments(INT), (value: Int) =>
            BigInt.asUintN(64, BigInt(value)).toString(16).toUpperCase(),
          )
        : onBytes(STRING, (bytes) => spell(bytes, 'hex').toUpperCase(), true)(call),
  }),
  defineFunction({
    signature: 'unhex(text)',
    summary: 'The bytes that hexadecimal spells, or NULL.',
    examples: [{ expression: "CAST(unhex('526578') AS STRING)", result: 'Rex' }],
    parameters: ['STRING'],
    returns: 'BINARY',
    run: (text) => (/^[\da-f]*$/i.test(text) ? bytesOf(text.length % 2 === 0 ? text : `0${text}`, 'hex') : null),
  }),
  defineFunction({
    signature: 'md5(value)',
    summary: 'The MD5 digest, in hexadecimal.',
    examples: [{ expression: "md5('')", result: 'd41d8cd98f00b204e9800998ecf8427e' }],
    compile: onBytes(STRING, (bytes) => digest('md5', bytes)),
  }),
  defineFunction({
    signature: 'sha1(value)',
    aliases: ['sha'],
    summary: 'The SHA-1 digest, in hexadecimal.',
    examples: [{ expression: "sha1('')", result: 'da39a3ee5e6b4b0d3255bfef95601890afd80709' }],
    compile: onBytes(STRING, (bytes) => digest('sha1', bytes)),
  }),
  defineFunction({
    signature: 'sha2(value, bits)',
    summary: 'The SHA-2 digest of 224, 256, 384 or 512 bits, in hexadecimal. NULL for any other size.',
    examples: [{ expression: "left(sha2('', 256), 16)", result: 'e3b0c44298fc1c14' }],
    compile: onBytes(STRING, (bytes, bits) =>
      [0, 224, 256, 384, 512].includes(Number(bits)) ? digest(`sha${bits || 256}`, bytes) : null,
    ),
  }),
  defineFunction({
    signature: 'url_encode(text)',
    summary: "Text as a value in a URL's query, with `+` for a space.",
    examples: [{ expression: "url_encode('café & thé')", result: 'caf%C3%A9+%26+th%C3%A9' }],
    parameters: ['STRING'],
    returns: 'STRING',
    run: (text) => new URLSearchParams([['', text]]).toString().slice(1),
  }),
  defineFunction({
    signature: 'url_decode(text)',
    summary: 'The reverse of url_encode.',
    examples: [{ expression: "url_decode('caf%C3%A9+noir')", result: 'café noir' }],
    parameters: ['STRING'],
    returns: 'STRING',
    run(text) {
      try {
        return decodeURIComponent(text.replaceAll('+', ' '));
      } catch {
        throw new BadValue(`${quote(text)} is not percent-encoded UTF-8`);
      }
    },
  }),
];
