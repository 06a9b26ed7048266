import { type Route, route } from '../../http/route.ts';
import { search } from './search.ts';

export const searchRoutes: Route[] = [route('GET /v1/search', (ctx, { query }) => search(ctx, query))];
