import { Failure } from '@farhand/protocol';
import { openRoute, type Route, route } from '../../http/route.ts';
import { listPorts, openPreview } from './open.ts';
import { isOwnPreviewName } from './origins.ts';

export const previewRoutes: Route[] = [
  route('GET /v1/sessions/{id}/ports', (ctx, { id, http }) => listPorts(ctx, id(), http.req.raw)),
  route('POST /v1/sessions/{id}/previews', (ctx, { id, body, http }) => openPreview(ctx, id(), body, http.req.raw)),
  openRoute('GET /v1/preview-hosts', async (services, { query }) => {
    if (!isOwnPreviewName(services, query.domain)) throw new Failure('not_found', 'No preview has that name.');
  }),
];
