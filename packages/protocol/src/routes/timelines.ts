import { z } from 'zod';
import { TimelineEvent } from '../events.ts';
import { MAX_EVENTS_PER_PAGE } from '../limits.ts';
import { Page } from '../pages.ts';
import { TodoList } from '../todos.ts';
import type { RouteTable } from './spec.ts';

/** An event's number in its timeline. */
export const Seq = z.coerce.number<number | string>().int().nonnegative();
const FollowQuery = z.object({ after: Seq.default(0) });

const PAGE = {
  summary: 'A page of the timeline, oldest first',
  query: z.object({
    after: Seq.optional(),
    before: Seq.optional(),
    limit: z.coerce.number<number>().int().min(1).max(MAX_EVENTS_PER_PAGE).default(200),
  }),
  result: Page(TimelineEvent),
};
const STREAM = { summary: 'Follow the timeline as server-sent events', query: FollowQuery, stream: true };
const SOCKET = { summary: 'Follow the timeline over a WebSocket', query: FollowQuery, status: 101 } as const;

export const TIMELINE_ROUTES = {
  'GET /v1/sessions/{id}/events': { id: 'listSessionEvents', ...PAGE },
  'GET /v1/sessions/{id}/events/stream': { id: 'streamSessionEvents', ...STREAM },
  'GET /v1/sessions/{id}/events/socket': { id: 'followSessionEvents', ...SOCKET },
  'GET /v1/sessions/{id}/todos': {
    id: 'getTodos',
    summary: "The agent's own todo list",
    query: z.object({
      before: Seq.optional().describe('The list as it stood before the event with this number.'),
      agentId: z.string().max(500).optional().describe("That subagent's list."),
    }),
    result: TodoList,
  },
  'GET /v1/chats/{id}/events': { id: 'listChatEvents', ...PAGE },
  'GET /v1/chats/{id}/events/stream': { id: 'streamChatEvents', ...STREAM },
  'GET /v1/chats/{id}/events/socket': { id: 'followChatEvents', ...SOCKET },
} as const satisfies RouteTable;
