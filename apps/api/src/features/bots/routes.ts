import { type Route, route } from '../../http/route.ts';
import { createLinkCode, unlinkAccount } from './link.ts';
import { listBots, removeBot, saveBot, testBot } from './manage.ts';

export const botRoutes: Route[] = [
  route('GET /v1/bots', listBots),
  route('POST /v1/bots', (ctx, { body }) => saveBot(ctx, body)),
  route('POST /v1/bots/{id}/test', (ctx, { id }) => testBot(ctx, id())),
  route('DELETE /v1/bots/{id}', (ctx, { id }) => removeBot(ctx, id())),
  route('POST /v1/bots/{id}/link', (ctx, { id, body }) => createLinkCode(ctx, id(), body)),
  route('DELETE /v1/bots/{id}/link', (ctx, { id }) => unlinkAccount(ctx, id())),
];
