/** An answer depends on its token and may be forgotten later, so nobody keeps it; and no browser takes it for a page. */
export const COMMON_HEADERS = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };

export const jsonResponse = (text: string, headers?: Readonly<Record<string, string>>): Response =>
  new Response(text, { headers: { ...COMMON_HEADERS, 'content-type': 'application/json', ...headers } });

/** For `If-Match` and `If-None-Match`. */
export const listsTag = (header: string, tag: string): boolean =>
  header.split(',').some((listed) => ['*', tag].includes(listed.trim()));
