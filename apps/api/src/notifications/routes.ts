import { NotificationChoices, NotificationSettings, PushEndpoint, PushTarget } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { chooseKinds, getSettings } from './settings.ts';
import { subscribe, unsubscribe } from './subscriptions.ts';

const path = '/v1/notifications';

export const notificationRoutes: Route[] = [
  route({ method: 'get', path, summary: 'What you are notified of', result: NotificationSettings }, getSettings),

  route(
    {
      method: 'patch',
      path,
      summary: 'Turn kinds of notification on or off',
      body: NotificationChoices,
      result: NotificationSettings,
    },
    (ctx, { body }) => chooseKinds(ctx, body),
  ),

  route(
    { method: 'post', path: `${path}/subscribe`, summary: 'Send your notifications to a browser', body: PushTarget },
    (ctx, { body }) => subscribe(ctx, body).then(() => ({})),
  ),

  route(
    { method: 'post', path: `${path}/unsubscribe`, summary: 'Stop sending them to a browser', body: PushEndpoint },
    (ctx, { body }) => unsubscribe(ctx, body.endpoint).then(() => ({})),
  ),
];
