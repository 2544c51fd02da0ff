export const MOST_BODY_BYTES = 1024 * 1024;

/** The URL and the headers together. */
export const MOST_HEADER_BYTES = 16 * 1024;

/** For a client to send its whole request. */
export const REQUEST_SECONDS = 30;
