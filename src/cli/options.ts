import { InvalidArgumentError, Option } from 'commander';
import { Mistake } from '../core/diagnostics/problems.js';
import { requireLocalPath } from '../core/text/urls.js';
import { homeOf } from '../runtime/services/services.js';

export const homeOption = (): Option =>
  new Option('--home <folder>', 'where the store and the caches live (default: $FINISHLINE_HOME, else ./.finishline)');

export const resolveHome = (options: { readonly home?: string }): string => homeOf('.', options.home);

const PATH_OPTIONS = ['home', 'report', 'record', 'replay', 'shared', 'output'];

export function refuseUrlsAsPaths(options: Readonly<Record<string, unknown>>): void {
  const given: typeof options = { home: process.env.FINISHLINE_HOME, ...options };
  for (const path of PATH_OPTIONS.map((name) => given[name])) if (typeof path === 'string') requireLocalPath(path);
}

/** Gives a list of labels. */
export const clearanceOption = (): Option =>
  new Option('--clearance <labels>', 'markings that may be read beside PUBLIC; repeat it or separate them by commas')
    .argParser((labels, earlier: string[]) => [...earlier, ...labels.split(',').map((label) => label.trim())])
    .default([], 'none');

/** Gives an object of texts, as `var`. */
export const variableOption = (): Option =>
  new Option('--var <name=value>', 'sets a variable of the graph; repeat it for more').argParser(
    (setting, earlier?: Record<string, string>) => {
      const equals = setting.indexOf('=');
      if (equals < 1) throw new InvalidArgumentError('Write it as name=value.');
      return { ...earlier, [setting.slice(0, equals)]: setting.slice(equals + 1) };
    },
  );

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
  return Number(text);
}

export function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(text);
}

export function redisUrl(text: string): string {
  // Not commander's own error, which would repeat the text and any password in it.
  if (/^rediss?:\/\//.test(text) && URL.canParse(text)) return text;
  throw new Mistake('bad-option', '--queue takes a URL such as redis://localhost:6379');
}
