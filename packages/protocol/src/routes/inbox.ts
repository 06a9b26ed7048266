import { AskAnswer, AskQuery, InboxAsk } from '../asks.ts';
import { NotificationChoices, NotificationSettings, PushEndpoint, PushTarget } from '../notifications.ts';
import { Page } from '../pages.ts';
import type { RouteTable } from './spec.ts';

export const INBOX_ROUTES = {
  'GET /v1/asks': {
    id: 'listAsks',
    summary: 'What agents need from you, newest first',
    query: AskQuery,
    result: Page(InboxAsk),
  },
  'GET /v1/asks/{id}': { id: 'getAsk', summary: 'One ask', result: InboxAsk },
  'POST /v1/asks/{id}/answer': {
    id: 'answerAsk',
    summary: 'Answer an ask. The first answer wins, and a later one is a conflict',
    body: AskAnswer,
    result: InboxAsk,
  },
  'POST /v1/asks/{id}/send-now': {
    id: 'sendAnswerNow',
    summary: "Send a task's answer without waiting for the turn to end, or send a held one again",
    result: InboxAsk,
  },
  'GET /v1/notifications': {
    id: 'getNotificationSettings',
    summary: 'What you are notified of',
    result: NotificationSettings,
  },
  'PATCH /v1/notifications': {
    id: 'changeNotificationSettings',
    summary: 'Turn kinds of notification on or off',
    body: NotificationChoices,
    result: NotificationSettings,
  },
  'POST /v1/notifications/subscribe': {
    id: 'subscribeToPush',
    summary: 'Send your notifications to a browser',
    body: PushTarget,
  },
  'POST /v1/notifications/unsubscribe': {
    id: 'unsubscribeFromPush',
    summary: 'Stop sending them to a browser',
    body: PushEndpoint,
  },
} as const satisfies RouteTable;
