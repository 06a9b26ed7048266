import { UsageReport } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { reportUsage, UsageQuery } from './report.ts';

export const usageRoutes: Route[] = [
  route(
    {
      method: 'get',
      path: '/v1/usage',
      summary: 'Tokens and estimated cost of the sessions that you may see, by day, repo, session and model',
      query: UsageQuery,
      result: UsageReport,
    },
    (ctx, { query }) => reportUsage(ctx, query),
  ),
];
