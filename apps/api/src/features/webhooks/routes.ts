import { onePage, type Route, route } from '../../http/route.ts';
import { listDeliveries, resend, sendTest } from './deliveries.ts';
import { listWebhooks } from './find.ts';
import { changeWebhook, createWebhook, deleteWebhook } from './manage.ts';

export const webhookRoutes: Route[] = [
  route('GET /v1/webhooks', async (ctx) => onePage(await listWebhooks(ctx))),
  route('POST /v1/webhooks', (ctx, { body }) => createWebhook(ctx, body)),
  route('PATCH /v1/webhooks/{id}', (ctx, { id, body }) => changeWebhook(ctx, id(), body)),
  route('DELETE /v1/webhooks/{id}', (ctx, { id }) => deleteWebhook(ctx, id())),
  route('POST /v1/webhooks/{id}/test', (ctx, { id }) => sendTest(ctx, id())),
  route('GET /v1/webhooks/{id}/deliveries', (ctx, { id, query }) => listDeliveries(ctx, id(), query)),
  route('POST /v1/webhooks/{id}/deliveries/{deliveryId}/resend', (ctx, { id }) => resend(ctx, id(), id('deliveryId'))),
];
