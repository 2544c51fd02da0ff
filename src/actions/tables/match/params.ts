import { z } from 'zod';
import { refuseIdleState, stateParam } from '../../../sdk/actions.js';
import { Mistake, param } from '../../../sdk/index.js';

export const REVIEW_PORT = 'the close calls, closest first, each with the evidence of each column';

export const sharedParams = {
  threshold: z
    .number()
    .gt(0)
    .max(1)
    .default(0.5)
    .describe('The least score of a pair. At 0.5, the cut-off is where the data make a pair more likely than not.'),
  decisions: param
    .path()
    .optional()
    .describe(
      'A CSV file with the columns `left`, `right` (two keys) and `same` (yes or no), which overrules the model.',
    ),
  state: stateParam,
};

export function refuseWithoutKey(params: { readonly key?: unknown; decisions?: string; state?: string }): void {
  if (params.key !== undefined) return;
  refuseIdleState(params, 'key');
  if (params.decisions === undefined) return;
  throw new Mistake('conflicting-parameters', '"decisions" names rows by their keys, so it needs "key"', {
    param: ['decisions'],
    hint: 'set "key" to the column that identifies a row',
  });
}
