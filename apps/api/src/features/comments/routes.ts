import { onePage, type Route, route } from '../../http/route.ts';
import { changeComment } from './change.ts';
import { sendComments } from './send.ts';
import { listComments } from './store.ts';

export const commentRoutes: Route[] = [
  route('GET /v1/sessions/{id}/comments', async (ctx, { id }) => onePage(await listComments(ctx, id()))),
  route('PUT /v1/sessions/{id}/comments/{commentId}', (ctx, { id, body: { version, edit, step, ...content } }) =>
    changeComment(ctx, id(), id('commentId'), { version, edit, step }, content),
  ),
  route('DELETE /v1/sessions/{id}/comments/{commentId}', (ctx, { id, query }) =>
    changeComment(ctx, id(), id('commentId'), query, null),
  ),
  route('POST /v1/sessions/{id}/comments/send', (ctx, { id, body }) => sendComments(ctx, id(), body)),
];
