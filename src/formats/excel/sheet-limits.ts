/** Excel's own. */
export const sheetLimits = { rows: 1_048_576, columns: 16_384, cellCharacters: 32_767, digits: 15 } as const;
