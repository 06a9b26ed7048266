import { InboxAsk, Page } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { AskQuery, getAsk, listAsks } from './list.ts';

export const askRoutes: Route[] = [
  route(
    {
      method: 'get',
      path: '/v1/asks',
      summary: 'What agents need from you, newest first',
      query: AskQuery,
      result: Page(InboxAsk),
    },
    (ctx, { query }) => listAsks(ctx, query),
  ),

  route({ method: 'get', path: '/v1/asks/{id}', summary: 'One ask', result: InboxAsk }, (ctx, { id }) =>
    getAsk(ctx, id()),
  ),
];
