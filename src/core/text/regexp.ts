/** A pattern that matches just this text, in a RegExp and in DuckDB alike. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
