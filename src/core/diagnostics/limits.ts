const MB = 1024 * 1024;

/** Set well above real use. Input past one is refused with a message that names it. */
export const limits = {
  cellBytes: 64 * MB,
  recordBytes: 128 * MB,
  columns: 20_000,
  nesting: 500,
  /** Of a graph, with its subgraphs expanded. */
  nodes: 5000,
  /** Of one node with `partitionBy`. A commit holds two locks, which are open files, for each. */
  partitionFiles: 2000,
  replyBytes: 64 * MB,
  /** Of `writeHTTP`, counted in characters where the body is text. */
  requestBytes: 64 * MB,
  /** Unpacked bytes for each packed byte, which counts only past `decompressionFloorBytes`. */
  decompressionRatio: 500,
  decompressionFloorBytes: 256 * MB,
  generatedElements: 10_000_000,
  generatedCharacters: 128 * MB,
} as const;

export const formatMegabytes = (bytes: number): string => `${Math.round(bytes / MB)} MB`;
