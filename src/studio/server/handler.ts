import { z } from 'zod';
import { Mistake } from '../../core/diagnostics/problems.js';

export type Handler = (body: unknown, signal: AbortSignal) => unknown;

export const text = z.string();
export const nothing = z.object({});
export const upTo = (most: number): z.ZodInt => z.int().min(1).max(most);

export function parsed<Body>(schema: z.ZodType<Body>, body: unknown): Body {
  const { data, error } = schema.safeParse(body);
  if (error) throw new Mistake('bad-request', z.prettifyError(error));
  return data;
}

export const taking =
  <Body>(schema: z.ZodType<Body>, answer: (request: Body, signal: AbortSignal) => unknown): Handler =>
  (body, signal) =>
    answer(parsed(schema, body), signal);
