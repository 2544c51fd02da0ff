import type { HttpClient, HttpReply, HttpRequest } from '../../sdk/index.js';
import { credentialMaskOf, markText, maskedTrail, withoutCredentials } from '../../sdk/values.js';

/** How many characters of a reply `store why` keeps. */
const MOST_KEPT = 2000;
/** A credential that starts among the kept characters is taken to end within these. */
const MOST_SEARCHED = 4 * MOST_KEPT;

/** A row's trail with its reply. An earlier reply in it may be where a credential of this request came from. */
export function trailWithReply(
  trail: string,
  { node, client }: { readonly node: string; readonly client: HttpClient },
  request: HttpRequest,
  reply: HttpReply,
): string {
  const mask = credentialMaskOf(request);
  const body = mask(client.maskedBody(reply));
  const shown = withoutCredentials(body.slice(0, MOST_SEARCHED));
  const isCut = body.length > MOST_SEARCHED || shown.length > MOST_KEPT;
  return maskedTrail(trail, mask) + markText([node, 'reply', reply.status, shown.slice(0, MOST_KEPT), isCut]);
}
