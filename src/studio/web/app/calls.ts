import { useEffect, useRef, useState } from 'react';
import type { AnswerOf, Calls, Diagnostic, RequestOf } from '../../protocol.js';

export const apiUrl = (name: string): string =>
  `/${encodeURIComponent(new URLSearchParams(location.search).get('token') ?? '')}/api/${name}`;

export class CallError extends Error {
  constructor(readonly diagnostic: Diagnostic) {
    super(diagnostic.message);
  }
}

export const diagnosticOf = (error: unknown): Diagnostic =>
  error instanceof CallError
    ? error.diagnostic
    : {
        severity: 'error',
        code: 'no-answer',
        message: 'the studio does not answer',
        hint: 'see whether `finishline studio` is still running',
      };

export async function call<Name extends keyof Calls>(
  name: Name,
  request: RequestOf<Name>,
  signal?: AbortSignal,
): Promise<AnswerOf<Name>> {
  const response = await fetch(apiUrl(name), { method: 'POST', body: JSON.stringify(request), signal });
  const answer: unknown = await response.json();
  if (!response.ok) throw new CallError(answer as Diagnostic);
  return answer as AnswerOf<Name>;
}

export interface Called<Answer> {
  /** While it is loading, the one before. */
  readonly answer?: Answer;
  readonly error?: Diagnostic;
  readonly isLoading: boolean;
}

interface Timing {
  /** Asks again when it changes. */
  readonly stamp?: string;
  /** How long the request must stay the same before it is sent again. */
  readonly delay?: number;
  /** When it changes, the answer before is dropped and the request sent at once. */
  readonly subject?: string;
}

/** Keeps the answer to a request current, and asks nothing while there is no request. */
export function useCall<Name extends keyof Calls>(
  name: Name,
  request: RequestOf<Name> | undefined,
  { stamp = '', delay = 0, subject = '' }: Timing = {},
): Called<AnswerOf<Name>> {
  const body = request && JSON.stringify(request);
  const key = body && stamp + body;
  const [last, setLast] = useState<{ key?: string; subject?: string; answer?: AnswerOf<Name>; error?: Diagnostic }>({});
  const askedAbout = useRef<string>(undefined);

  useEffect(() => {
    if (body === undefined) return undefined;
    const controller = new AbortController();
    const { signal } = controller;
    const ask = (): void =>
      void call(name, JSON.parse(body) as RequestOf<Name>, signal).then(
        (answer) => signal.aborted || setLast({ key, subject, answer }),
        (error: unknown) => signal.aborted || setLast({ key, subject, error: diagnosticOf(error) }),
      );
    const timer = setTimeout(ask, askedAbout.current === subject ? delay : 0);
    askedAbout.current = subject;
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [name, body, key, delay, subject]);

  if (key === undefined || last.subject !== subject) return { isLoading: key !== undefined };
  return { answer: last.answer, error: last.error, isLoading: last.key !== key };
}
