import { type Route, route } from '../../http/route.ts';
import { commitChanges, readChanges } from './changes.ts';
import { mergeIntoBase, readStanding, updateFromBase } from './merge.ts';
import { pushChanges } from './push.ts';
import { planRestore, restoreFiles } from './restore.ts';

export const reviewRoutes: Route[] = [
  route('GET /v1/sessions/{id}/diff', (ctx, { id, query }) => readChanges(ctx, id(), query)),
  route('POST /v1/sessions/{id}/commit', (ctx, { id, body }) => commitChanges(ctx, id(), body)),
  route('POST /v1/sessions/{id}/restore/plan', (ctx, { id, body }) => planRestore(ctx, id(), body)),
  route('POST /v1/sessions/{id}/restore', (ctx, { id, body }) => restoreFiles(ctx, id(), body)),
  route('GET /v1/sessions/{id}/base', (ctx, { id }) => readStanding(ctx, id())),
  route('POST /v1/sessions/{id}/update', (ctx, { id, body }) => updateFromBase(ctx, id(), body)),
  route('POST /v1/sessions/{id}/merge', (ctx, { id, body }) => mergeIntoBase(ctx, id(), body)),
  route('POST /v1/sessions/{id}/push', (ctx, { id, body }) => pushChanges(ctx, id(), body)),
];
