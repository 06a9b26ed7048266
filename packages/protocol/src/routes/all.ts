import type { z } from 'zod';
import { ACCOUNT_ROUTES } from './accounts.ts';
import { BOT_ROUTES } from './bots.ts';
import { CHAT_ROUTES } from './chats.ts';
import { COMMENT_ROUTES } from './comments.ts';
import { FILE_ROUTES } from './files.ts';
import { FORWARD_ROUTES } from './forward.ts';
import { INBOX_ROUTES } from './inbox.ts';
import { LIVE_ROUTES } from './live.ts';
import { MACHINE_ROUTES } from './machines.ts';
import { MCP_SIGN_IN_ROUTES } from './mcp-sign-in.ts';
import { ORG_ROUTES } from './orgs.ts';
import { PICTURE_ROUTES } from './pictures.ts';
import { PORT_ROUTES } from './ports.ts';
import { SCHEDULE_ROUTES } from './schedules.ts';
import { SERVER_ROUTES } from './server.ts';
import { SESSION_ROUTES } from './sessions.ts';
import { SHARING_ROUTES } from './sharing.ts';
import { TIMELINE_ROUTES } from './timelines.ts';
import { TOOL_ROUTES } from './tools.ts';
import { WEBHOOK_ROUTES } from './webhooks.ts';
import { WORK_ROUTES } from './work.ts';

/** Every route of the HTTP API. */
export const ROUTES = {
  ...SERVER_ROUTES,
  ...ACCOUNT_ROUTES,
  ...ORG_ROUTES,
  ...SHARING_ROUTES,
  ...MACHINE_ROUTES,
  ...SESSION_ROUTES,
  ...TIMELINE_ROUTES,
  ...LIVE_ROUTES,
  ...WORK_ROUTES,
  ...FILE_ROUTES,
  ...PORT_ROUTES,
  ...FORWARD_ROUTES,
  ...PICTURE_ROUTES,
  ...COMMENT_ROUTES,
  ...CHAT_ROUTES,
  ...INBOX_ROUTES,
  ...BOT_ROUTES,
  ...SCHEDULE_ROUTES,
  ...WEBHOOK_ROUTES,
  ...TOOL_ROUTES,
  ...MCP_SIGN_IN_ROUTES,
};

export type Routes = typeof ROUTES;
export type RouteName = keyof Routes;

/** A part of a route as it is once it has been checked. `Otherwise` stands for one that has no schema. */
export type RoutePart<
  Name extends RouteName,
  Part extends 'query' | 'body' | 'result',
  Otherwise = undefined,
> = Name extends unknown ? (Routes[Name] extends Record<Part, infer Schema> ? z.output<Schema> : Otherwise) : never;

/** The parameters in a route's path. */
export type PathParameter<Name> = Name extends `${string}{${infer First}}${infer Rest}`
  ? First | PathParameter<Rest>
  : never;
