// The routes that a channel of the console's socket may stand for.
import type { RouteName } from './all.ts';

/** Their frames pass through the channel. */
export const CHANNEL_SOCKETS = [
  'GET /v1/chats/{id}/events/socket',
  'GET /v1/sessions/{id}/events/socket',
  'GET /v1/sessions/{id}/seen/socket',
  'GET /v1/sessions/{id}/terminal',
] as const satisfies RouteName[];

/** These are read again when something changes in the org. So none of them may write, or take long. */
export const WATCHED_ON_CHANGE = [
  'GET /v1/asks',
  'GET /v1/asks/{id}',
  'GET /v1/audit',
  'GET /v1/bots',
  'GET /v1/chat-approvals',
  'GET /v1/chat-model',
  'GET /v1/chats',
  'GET /v1/chats/{id}',
  'GET /v1/invitations',
  'GET /v1/me',
  'GET /v1/members',
  'GET /v1/notifications',
  'GET /v1/org',
  'GET /v1/org/former-members',
  'GET /v1/org/runners',
  'GET /v1/overview',
  'GET /v1/overview/ended',
  'GET /v1/repos',
  'GET /v1/repos/{id}/shares',
  'GET /v1/runners',
  'GET /v1/runs',
  'GET /v1/schedules',
  'GET /v1/schedules/{id}/firings',
  'GET /v1/sessions',
  'GET /v1/sessions/{id}',
  'GET /v1/sessions/{id}/comments',
  'GET /v1/sessions/{id}/messages',
  'GET /v1/sessions/{id}/shares',
  'GET /v1/sessions/{id}/todos',
  'GET /v1/sessions/{id}/watchers',
  'GET /v1/tokens',
  'GET /v1/webhooks',
  'GET /v1/webhooks/{id}/deliveries',
] as const satisfies RouteName[];

/** These ask a machine, cost more, or follow the clock. They are read again every so many seconds. */
export const WATCHED_BY_TIME = {
  'GET /v1/repos/{id}/conversations': 15,
  'GET /v1/schedule-times': 15,
  'GET /v1/sessions/{id}/brief': 5,
  'GET /v1/sessions/{id}/diff': 10,
  'GET /v1/sessions/{id}/file/text': 15,
  'GET /v1/sessions/{id}/files': 15,
  'GET /v1/sessions/{id}/ports': 3,
  // Each read takes several requests of the owner's allowance at the forge.
  'GET /v1/sessions/{id}/pull-request': 30,
  'GET /v1/sessions/{id}/screen': 15,
  'GET /v1/sessions/{id}/turns': 15,
  'GET /v1/usage': 30,
} as const satisfies Partial<Record<RouteName, number>>;

export type WatchedRoute = (typeof WATCHED_ON_CHANGE)[number] | keyof typeof WATCHED_BY_TIME;

export function isWatchedRoute(name: RouteName): name is WatchedRoute {
  return name in WATCHED_BY_TIME || WATCHED_ON_CHANGE.some((each) => each === name);
}
