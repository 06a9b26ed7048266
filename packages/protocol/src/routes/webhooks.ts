import { Page, PageQuery } from '../pages.ts';
import { CreatedWebhook, NewWebhook, Webhook, WebhookChanges, WebhookDelivery } from '../webhooks.ts';
import type { RouteTable } from './spec.ts';

export const WEBHOOK_ROUTES = {
  'GET /v1/webhooks': { id: 'listWebhooks', summary: 'Your webhooks', result: Page(Webhook) },
  'POST /v1/webhooks': {
    id: 'createWebhook',
    summary: 'Make a webhook. Its secret is shown only here',
    body: NewWebhook,
    result: CreatedWebhook,
    status: 201,
  },
  'PATCH /v1/webhooks/{id}': {
    id: 'changeWebhook',
    summary: 'Change a webhook, stop it, or start it again',
    body: WebhookChanges,
    result: Webhook,
  },
  'DELETE /v1/webhooks/{id}': { id: 'deleteWebhook', summary: 'Delete a webhook and its deliveries' },
  'POST /v1/webhooks/{id}/test': {
    id: 'testWebhook',
    summary: 'Send it a `webhook.test` event',
    result: WebhookDelivery,
  },
  'GET /v1/webhooks/{id}/deliveries': {
    id: 'listWebhookDeliveries',
    summary: "A webhook's deliveries, newest first",
    query: PageQuery,
    result: Page(WebhookDelivery),
  },
  'POST /v1/webhooks/{id}/deliveries/{deliveryId}/resend': {
    id: 'resendWebhookDelivery',
    summary: 'Send a delivery again now, under the same id',
    result: WebhookDelivery,
  },
} as const satisfies RouteTable;
