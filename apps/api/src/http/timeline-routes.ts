import { promisify } from 'node:util';
import type { Transaction } from '@farhand/db';
import { type FollowFrame, Seq, SOCKET_CLOSE } from '@farhand/protocol';
import { stayAuthorised } from '../identity/sign-in/stay-authorised.ts';
import type { Member } from '../platform/member.ts';
import { whenClosed } from '../platform/open-connections.ts';
import { readPaced } from '../platform/pages.ts';
import { parseInput } from '../platform/parse-input.ts';
import { transact } from '../platform/transaction.ts';
import { countAsWatching } from '../session/activity.ts';
import type { MemberContext } from '../session/context.ts';
import { followTimeline } from '../timeline/follow.ts';
import { readEvents } from '../timeline/read.ts';
import { type RouteSocket, SERVER_ERROR } from './channel.ts';
import { type HttpContext, type Route, route } from './route.ts';
import { acceptSocketOrChannel } from './socket.ts';

const STREAM_HEADERS = {
  'Content-Type': 'text/event-stream',
  'Cache-Control': 'no-cache',
  'Transfer-Encoding': 'chunked',
  // Without this, nginx holds events back until its buffer is full.
  'X-Accel-Buffering': 'no',
};

/** Fails as `not_found` unless the member may see the timeline's owner. */
type Authorise = (tx: Transaction, member: Member, id: string) => Promise<unknown>;

/** Counts the follower as watching, and resolves when it may follow no longer. */
function watchWhileAllowed(
  ctx: MemberContext,
  http: HttpContext,
  id: string,
  authorise: Authorise,
  closed: AbortSignal,
): Promise<{ refused: boolean }> {
  countAsWatching(ctx, id, closed);
  return stayAuthorised(ctx, http.req.raw.headers, closed, (member) =>
    transact(ctx, (tx) => authorise(tx, member, id)),
  );
}

async function sendToSocket(
  ctx: MemberContext,
  id: string,
  after: number,
  socket: RouteSocket,
  closed: AbortSignal,
): Promise<void> {
  const write = promisify<Buffer, { binary: boolean }, void>(socket.send.bind(socket));
  const send = (bytes: Buffer): Promise<void> => write(bytes, { binary: false });
  try {
    await followTimeline(ctx, { timelineId: id, after, signal: closed, encode: JSON.stringify, send });
  } catch (err) {
    ctx.log.debug({ err }, 'a follower was dropped');
    socket.close(SERVER_ERROR);
  }
}

function toServerSentEvents(frame: FollowFrame): string {
  if (frame.type === 'beat') return `event: beat\ndata: ${JSON.stringify(frame)}\n\n`;
  return frame.items.map((item) => `data: ${JSON.stringify(item)}\nid: ${item.seq}\n\n`).join('');
}

/** Nothing is read until the client has taken what came before. Hono's own stream would hold several pages ahead. */
function eventStream(ctx: MemberContext, id: string, after: number, gone: AbortController): ReadableStream<Buffer> {
  const { readable, writable } = new TransformStream<Buffer, Buffer>();
  const writer = writable.getWriter();
  const { signal } = gone;
  const send = (bytes: Buffer): Promise<void> => writer.write(bytes);
  void followTimeline(ctx, { timelineId: id, after, signal, encode: toServerSentEvents, send })
    .catch((err: unknown) => ctx.log.debug({ err }, 'a follower was dropped'))
    .then(() => {
      gone.abort();
      // It fails only if the client has gone.
      return Promise.allSettled([writer.close()]);
    });
  return readable;
}

/** The same three ways to read, for sessions and for chats. */
export function timelineRoutes(owner: 'sessions' | 'chats', authorise: Authorise): Route[] {
  const path = `/v1/${owner}/{id}/events` as const;
  return [
    route(`GET ${path}`, (ctx, { id, query }) =>
      readPaced(ctx, async (tx) => {
        await authorise(tx, ctx, id());
        const { items, next } = await readEvents(tx, id(), query);
        return { items, next };
      }),
    ),
    route(`GET ${path}/stream`, async (ctx, { id, query, http }) => {
      await transact(ctx, (tx) => authorise(tx, ctx, id()));
      const after = parseInput(Seq, http.req.header('last-event-id') || query.after);
      const gone = new AbortController();
      void whenClosed(http.env).then(() => gone.abort());
      void watchWhileAllowed(ctx, http, id(), authorise, gone.signal).then(() => gone.abort());
      return http.body(eventStream(ctx, id(), after, gone), 200, STREAM_HEADERS);
    }),
    route(`GET ${path}/socket`, async (ctx, { id, query, http }) => {
      await transact(ctx, (tx) => authorise(tx, ctx, id()));
      return acceptSocketOrChannel(ctx, http, (socket, closed) => {
        void sendToSocket(ctx, id(), query.after, socket, closed);
        void watchWhileAllowed(ctx, http, id(), authorise, closed).then(({ refused }) =>
          socket.close(refused ? SOCKET_CLOSE.denied : SERVER_ERROR),
        );
      });
    }),
  ];
}
