/** Words that people try, for the actions that are called otherwise. */
const otherWords: readonly (readonly [RegExp, ...string[]])[] = [
  [/group|summar|total|count\b/i, 'Aggregate'],
  [/rename/i, 'ColumnRename'],
  [/distinct|uniq|dedup/i, 'Deduplicate', 'FindDuplicates'],
  [/derive|comput|calculat|formula|expression|tmap|add.?column/i, 'Calculator'],
  [/where|router|keep.?rows/i, 'Filter'],
  [/order/i, 'Sort'],
  [/concat|append|stack/i, 'Union'],
  [/merge|combine|vlookup|enrich/i, 'Join', 'Union', 'Match', 'Lookup'],
  [/fuzzy|reconcil|similar|linkage/i, 'Match', 'FindDuplicates'],
  [/unnest|flatten/i, 'Explode'],
  [/melt|transpose|normali[sz]e/i, 'Unpivot', 'Pivot'],
  [/crosstab|spread/i, 'Pivot'],
  [/running|cumulat|rank/i, 'Window'],
  [/assert|quality|verify/i, 'Validate'],
  [/^(head|top|first|take|sample)$/i, 'Limit'],
  [/drop|reorder|project/i, 'Select'],
  [/geocod/i, 'nominatimGeocoding'],
  [/^read.?xls/i, 'readExcel'],
  [/^write.?xls/i, 'writeExcel'],
  [/^read.?(postgres|mysql|mariadb|sqlite|duckdb|database)/i, 'readSQL'],
  [/^write.?(postgres|mysql|mariadb|sqlite|duckdb|database)/i, 'writeSQL'],
  [/^(postgres|mysql|mariadb|sqlite|duckdb|database)/i, 'readSQL', 'writeSQL'],
  [/^(xls|spreadsheet)/i, 'readExcel', 'writeExcel'],
  [/^(api|rest|webhook)$/i, 'readHTTP', 'httpRequest', 'writeHTTP'],
];

/** Likeliest first. */
export const actionsCalled = (word: string): string[] =>
  otherWords.flatMap(([words, ...names]) => (words.test(word) ? names : []));
