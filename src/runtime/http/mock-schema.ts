import { z } from 'zod';

const reply = {
  status: z.int().min(100).max(599).optional().describe('The status of the reply; 200 by default.'),
  headers: z.record(z.string(), z.string()).optional().describe('The headers of the reply.'),
  body: z.unknown().optional().describe('Text is sent as it is, and any other value as JSON.'),
  error: z.enum(['timeout', 'reset', 'refused']).optional().describe('A network error in place of a reply.'),
};

export const httpMockSchema = z.strictObject({
  url: z.string().min(1).describe('The whole URL. The order of its query parameters does not matter.'),
  method: z.string().optional().describe('GET by default.'),
  requestBody: z.unknown().optional().describe('Answers only requests with this body: text, or a JSON value.'),
  ...reply,
  replies: z
    .array(z.strictObject(reply))
    .min(1)
    .optional()
    .describe('Replies to successive tries, in place of a single one. The last is repeated.'),
});

export type HttpMock = z.infer<typeof httpMockSchema>;
