import { z } from 'zod';
import { BadValue, Mistake, type ParamPath } from '../../core/diagnostics/problems.js';

export const headersParam = z
  .record(z.string(), z.string())
  .optional()
  .describe('Headers for every request, such as `{"authorization": "Bearer ${token}"}`.');

export const fileHeadersParam = headersParam.describe(
  'Sent for a file at an `http://` or `https://` URL, such as `{"authorization": "Bearer ${token}"}`.',
);

export function checkHeaderName(name: string, param: ParamPath): string {
  if (/^[\w!#$%&'*+.^`|~-]+$/.test(name)) return name.toLowerCase();
  throw new Mistake('invalid-header', `"${name}" cannot be the name of a header`, { param, atKey: true });
}

/** The `headers` parameter, as requests take it. */
export function checkHeaders(headers: Readonly<Record<string, string>> = {}): Record<string, string> {
  const entries = Object.entries(headers).map(([name, value]) => {
    const param = ['headers', name];
    if (/[\r\n]/.test(value.trim()))
      throw new Mistake('invalid-header', `header "${name}" holds a line break`, { param });
    return [checkHeaderName(name, param), value.trim()];
  });
  return Object.fromEntries(entries);
}

/** For values that come from rows. */
export function checkHeaderValues(headers: Readonly<Record<string, string>> = {}): void {
  for (const [name, value] of Object.entries(headers)) {
    if (/(?!\t)\p{Cc}/u.test(value)) throw new BadValue(`header "${name}" holds a line break or a control character`);
  }
}
