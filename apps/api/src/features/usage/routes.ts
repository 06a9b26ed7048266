import { type Route, route } from '../../http/route.ts';
import { reportUsage } from './report.ts';

export const usageRoutes: Route[] = [route('GET /v1/usage', (ctx, { query }) => reportUsage(ctx, query))];
