import { subscribe, unsubscribe } from '../../delivery/push/subscriptions.ts';
import { chooseKinds, getSettings } from '../../delivery/settings.ts';
import { type Route, route } from '../../http/route.ts';

export const notificationRoutes: Route[] = [
  route('GET /v1/notifications', getSettings),
  route('PATCH /v1/notifications', (ctx, { body }) => chooseKinds(ctx, body)),
  route('POST /v1/notifications/subscribe', (ctx, { body }) => subscribe(ctx, body)),
  route('POST /v1/notifications/unsubscribe', (ctx, { body }) => unsubscribe(ctx, body.endpoint)),
];
