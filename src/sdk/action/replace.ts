import { z } from 'zod';

export const countOrPercentage = z.union([z.int().min(0), z.string().regex(/^\d+(\.\d+)? ?%$/)], {
  error: 'must be a count such as 10 or a percentage such as "5%"',
});

/** Spread into the parameters of every action that has the mode `replace`. */
export const replaceParams = {
  maxRemoved: countOrPercentage
    .optional()
    .describe(
      'The most that `replace` may remove: a count, or a percentage such as "80%". By default half, where 100 or ' +
        'more are stored.',
    ),
  force: z
    .boolean()
    .default(false)
    .describe('Lets `replace` go ahead where it may remove rows by accident, and an append where it may repeat them.'),
};

export type ReplaceLimits = Readonly<z.output<z.ZodObject<typeof replaceParams>>>;

/** The parameter `force` of every action that can replace a file. */
export const forceFileParam = z
  .boolean()
  .default(false)
  .describe(
    'Replaces the file though its rows are only the new ones, as those of a reader with `onlyNew` are, or appends ' +
      'them though it has them already.',
  );
