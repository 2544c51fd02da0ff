import type { Http } from '../../sdk/services/http.js';
import type { Service, Setting } from '../services/service.js';
import { type Count, createClient } from './client.js';
import type { HttpOptions } from './options.js';
import { createHttpSession, type HttpSession } from './session.js';

export { type HttpMock, httpMockSchema } from './mocking/mock-schema.js';
export type { HttpOptions } from './options.js';

export interface HttpService extends Service<Http>, Pick<HttpSession, 'isMocked' | 'sent' | 'countSent'> {
  readonly isOffline: boolean;
}

export function createHttp(setting: Setting, options: HttpOptions): HttpService {
  const session = createHttpSession(setting, options);
  const views = new Map<string, Http>();
  return {
    forNode(node) {
      const counts = { requests: 0, retries: 0, cached: 0 };
      const count: Count = (name) => node.setCount(name, ++counts[name]);
      const view = views.get(node.id) ?? {
        client: (clientOptions) => createClient(session, clientOptions, { id: node.id, count }),
      };
      views.set(node.id, view);
      return view;
    },
    isMocked: session.isMocked,
    isOffline: options.offline === true && !session.isMocked,
    sent: session.sent,
    countSent: session.countSent,
    close: session.close,
  };
}
