import { type Route, route } from '../../http/route.ts';
import { commitChanges, readChanges } from './changes.ts';
import { pushChanges } from './push.ts';

export const reviewRoutes: Route[] = [
  route('GET /v1/sessions/{id}/diff', (ctx, { id, query }) => readChanges(ctx, id(), query)),
  route('POST /v1/sessions/{id}/commit', (ctx, { id, body }) => commitChanges(ctx, id(), body)),
  route('POST /v1/sessions/{id}/push', (ctx, { id, body }) => pushChanges(ctx, id(), body)),
];
