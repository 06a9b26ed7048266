import { type Route, route } from '../../http/route.ts';
import { sendAttachedPicture, sendChangedPicture, sendRecordedPicture } from './send.ts';

export const pictureRoutes: Route[] = [
  route('GET /v1/sessions/{id}/pictures/recorded', (ctx, { id, query, http }) =>
    sendRecordedPicture(ctx, http, id(), query.ref),
  ),
  route('GET /v1/sessions/{id}/pictures/attached', (ctx, { id, query, http }) =>
    sendAttachedPicture(ctx, http, id(), query.name),
  ),
  route('GET /v1/sessions/{id}/pictures/changed', (ctx, { id, query, http }) =>
    sendChangedPicture(ctx, http, id(), query),
  ),
];
