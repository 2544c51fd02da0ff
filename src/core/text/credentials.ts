// A graph's declared secrets are masked by their values. These are the credentials that only their names give away.

const HIDDEN = '***';
/** A shorter text would be found where it is no credential. */
const SHORTEST_CREDENTIAL = 6;
const NAME = String.raw`token|secret|passw|pwd|api[-_]?key|access[-_]?key|private[-_]?key|signature|authorization|credential|cookie|session|appid|jwt`;
const ANY_NAME = String.raw`[\w.-]{0,40}(?:${NAME})[\w.-]{0,40}`;
/** In a reply, a field of such a name is usually data. */
const PARAMETER = String.raw`${ANY_NAME}|(?:[\w.-]{0,40}[-_])?(?:key|sig|auth)`;

const IS_PARAMETER = new RegExp(`^(?:${PARAMETER})$`, 'i');
/** Each matches a credential, after the text before it in its first group. */
const PLACES = [
  String.raw`(://)[^/?#\s"']*(?=@)`,
  String.raw`((?:^|[?&])(?:${PARAMETER})=)[^&#\s"'\\<]+`,
  String.raw`("${ANY_NAME}"\s*:\s*")(?:[^"\\]|\\.)+`,
  // The same field in JSON that is a text within JSON.
  String.raw`(\\"${ANY_NAME}\\"\s*:\s*\\")(?:[^"\\]|\\\\\\.|\\[^"])+`,
  String.raw`('${ANY_NAME}'\s*[:,]\s*')(?:[^'\\]|\\.)+`,
  String.raw`(<(?:\w+:)?${ANY_NAME}>)[^<]+`,
  String.raw`(\bBearer )[\w.~+/=-]{8,}`,
].map((pattern) => new RegExp(pattern, 'gi'));

/** Of a header, or of a parameter in a query. */
export const namesCredential = (name: string): boolean => IS_PARAMETER.test(name);

/** Narrower: for a name among data, where `key` or `session` may be neither. */
export const namesSecret = (name: string): boolean =>
  /(?:token|secret|password|pwd|authorization|(?:api|access|private)[-_]?key)$/i.test(name);

/** Hides logins in URLs, and the values of parameters and fields such as `api_key` and `access_token`. */
export const withoutCredentials = (text: string): string =>
  PLACES.reduce((shown, place) => shown.replace(place, `$1${HIDDEN}`), text);

function spellingsOf(value: string): string[] {
  const json = JSON.stringify(value).slice(1, -1);
  return [value, encodeURIComponent(value), json, json.replaceAll('/', '\\/')];
}

/** Hides the values that a request sends under a name such as `api_key`, without a scheme such as `Bearer`. */
export function credentialMaskOf(request: {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
}): (text: string) => string {
  const credentials = [...new URL(request.url).searchParams, ...Object.entries(request.headers ?? {})]
    .flatMap(([name, value]) => (namesCredential(name) ? value.replace(/^\w+ /, '') : []))
    .flatMap((value) => (value.length < SHORTEST_CREDENTIAL ? [] : spellingsOf(value)));
  return (text) => credentials.reduce((shown, value) => shown.replaceAll(value, HIDDEN), text);
}
