import { promisify } from 'node:util';
import { MAX_EVENTS_PER_PAGE, Page, SOCKET_CLOSE, TimelineEvent } from '@farhand/protocol';
import { streamSSE } from 'hono/streaming';
import type { WebSocket } from 'ws';
import { z } from 'zod';
import { type HttpContext, type Route, route } from '../http/route.ts';
import { acceptSocket } from '../http/socket.ts';
import { type Member, type MemberContext, personOf, type Tx, transact } from '../platform/context.ts';
import { parseInput } from '../platform/parse-input.ts';
import { stayAuthorised } from '../sharing/stay-authorised.ts';
import { followTimeline } from './follow.ts';
import { readEvents } from './read.ts';

const Seq = z.coerce.number().int().nonnegative();
const PageQuery = z.object({
  after: Seq.optional(),
  before: Seq.optional(),
  limit: z.coerce.number().int().min(1).max(MAX_EVENTS_PER_PAGE).default(200),
});
const FollowQuery = z.object({ after: Seq.default(0) });

/** Fails as `not_found` unless the member may see the timeline's owner. */
type Authorise = (tx: Tx, member: Member, id: string) => Promise<unknown>;

/** Counts the follower as watching, and resolves when it may follow no longer. */
function attend(
  ctx: MemberContext,
  http: HttpContext,
  id: string,
  authorise: Authorise,
  closed: AbortSignal,
): Promise<{ refused: boolean }> {
  ctx.watchers.add(id, personOf(ctx), closed);
  return stayAuthorised(ctx, http.req.raw.headers, closed, (member) =>
    transact(ctx, (tx) => authorise(tx, member, id)),
  );
}

async function sendToSocket(
  ctx: MemberContext,
  id: string,
  after: number,
  socket: WebSocket,
  closed: AbortSignal,
): Promise<void> {
  const send = promisify<string, void>(socket.send.bind(socket));
  try {
    for await (const frame of followTimeline(ctx, id, after, closed)) await send(JSON.stringify(frame));
  } catch (err) {
    ctx.log.debug({ err }, 'a follower was dropped');
    socket.close(1011);
  }
}

/** The same three ways to read, for sessions and for chats. */
export function timelineRoutes(owner: string, authorise: Authorise): Route[] {
  const path = `${owner}/events`;
  return [
    route(
      {
        method: 'get',
        path,
        summary: 'A page of the timeline, oldest first',
        query: PageQuery,
        result: Page(TimelineEvent),
      },
      (ctx, { id, query }) =>
        transact(ctx, async (tx) => {
          await authorise(tx, ctx, id());
          const { items, next } = await readEvents(tx, id(), query);
          return { items, next };
        }),
    ),

    route(
      {
        method: 'get',
        path: `${path}/stream`,
        summary: 'Follow the timeline as server-sent events',
        query: FollowQuery,
      },
      async (ctx, { id, query, http }) => {
        await transact(ctx, (tx) => authorise(tx, ctx, id()));
        const after = parseInput(Seq, http.req.header('last-event-id') || query.after);
        // Without this, nginx holds events back until its buffer is full.
        http.header('X-Accel-Buffering', 'no');
        return streamSSE(http, async (stream) => {
          const gone = new AbortController();
          stream.onAbort(() => gone.abort());
          void attend(ctx, http, id(), authorise, gone.signal).then(() => gone.abort());
          try {
            for await (const frame of followTimeline(ctx, id(), after, gone.signal)) {
              if (frame.type === 'beat') await stream.writeSSE({ event: 'beat', data: JSON.stringify(frame) });
              else
                for (const item of frame.items)
                  await stream.writeSSE({ id: `${item.seq}`, data: JSON.stringify(item) });
            }
          } catch (err) {
            ctx.log.debug({ err }, 'a follower was dropped');
          } finally {
            gone.abort();
          }
        });
      },
    ),

    route(
      {
        method: 'get',
        path: `${path}/socket`,
        summary: 'Follow the timeline over a WebSocket',
        query: FollowQuery,
        status: 101,
      },
      async (ctx, { id, query, http }) => {
        await transact(ctx, (tx) => authorise(tx, ctx, id()));
        return acceptSocket(ctx, http, (socket, closed) => {
          void sendToSocket(ctx, id(), query.after, socket, closed);
          void attend(ctx, http, id(), authorise, closed).then(({ refused }) =>
            socket.close(refused ? SOCKET_CLOSE.denied : 1011),
          );
        });
      },
    ),
  ];
}
