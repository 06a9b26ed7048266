import { type Route, route } from '../../http/route.ts';
import { openPullRequest } from './open.ts';
import { readPullRequest } from './read.ts';

export const pullRequestRoutes: Route[] = [
  route('GET /v1/sessions/{id}/pull-request', (ctx, { id }) => readPullRequest(ctx, id())),
  route('POST /v1/sessions/{id}/pull-request', (ctx, { id, body }) => openPullRequest(ctx, id(), body)),
];
