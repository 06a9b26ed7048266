import { type Route, route } from '../../http/route.ts';
import { completeWord } from './complete.ts';

export const completionRoutes: Route[] = [
  route('GET /v1/sessions/{id}/completions', (ctx, { id, query }) => completeWord(ctx, id(), query.word)),
];
