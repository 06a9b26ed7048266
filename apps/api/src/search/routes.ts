import { SearchResults } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { SearchQuery, search } from './search.ts';

export const searchRoutes: Route[] = [
  route(
    {
      method: 'get',
      path: '/v1/search',
      summary: 'Search the timelines of the sessions that you may see, newest first',
      query: SearchQuery,
      result: SearchResults,
    },
    (ctx, { query }) => search(ctx, query),
  ),
];
