import { type Route, route } from '../../http/route.ts';
import { findFiles, listFolder, locateFiles, readFileText } from './browse.ts';
import { downloadFile } from './download.ts';

export const fileRoutes: Route[] = [
  route('GET /v1/sessions/{id}/files', (ctx, { id, query }) => listFolder(ctx, id(), query)),
  route('GET /v1/sessions/{id}/files/find', (ctx, { id, query }) => findFiles(ctx, id(), query)),
  route('POST /v1/sessions/{id}/files/locate', (ctx, { id, body }) => locateFiles(ctx, id(), body)),
  route('GET /v1/sessions/{id}/file', (ctx, { id, query, http }) => downloadFile(ctx, http, id(), query)),
  route('GET /v1/sessions/{id}/file/text', (ctx, { id, query }) => readFileText(ctx, id(), query)),
];
