import { Failure } from '../../data/problems.js';
import type { Http } from '../../plugin/http.js';
import type { Service, Setting } from '../service.js';
import type { HttpMock } from './mock-schema.js';

export { type HttpMock, httpMockSchema } from './mock-schema.js';

export interface HttpOptions {
  /** Answers from the cache alone. */
  readonly offline?: boolean;
  /** Asks again for what the cache holds. */
  readonly refresh?: boolean;
  /** A file to which every exchange of the run is written. */
  readonly record?: string;
  /** A recording that answers in place of the network. */
  readonly replay?: string;
  /** Replies in place of the network. With any list, even an empty one, no request leaves the process. */
  readonly mocks?: readonly HttpMock[];
}

export function createHttp(setting: Setting, options: HttpOptions): Service<Http> {
  const client = (): never => {
    throw new Failure('http-unavailable', `${setting.mode} cannot send requests yet`, {
      hint: JSON.stringify(options),
    });
  };
  return { forNode: () => ({ client }), close: () => Promise.resolve() };
}
