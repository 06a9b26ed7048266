import { type Route, route } from '../../http/route.ts';
import { listBots, removeBot, saveBot, testBot } from './manage.ts';

export const botRoutes: Route[] = [
  route('GET /v1/bots', listBots),
  route('POST /v1/bots', (ctx, { body }) => saveBot(ctx, body)),
  route('POST /v1/bots/{id}/test', (ctx, { id }) => testBot(ctx, id())),
  route('DELETE /v1/bots/{id}', (ctx, { id }) => removeBot(ctx, id())),
];
