import { BEAT_INTERVAL_MS, SOCKET_CLOSE } from '@farhand/protocol';
import { SERVER_ERROR } from '../../http/channel.ts';
import type { HttpContext } from '../../http/route.ts';
import { acceptSocketOrChannel, PONG_LIMIT_MS } from '../../http/socket.ts';
import { stayAuthorised } from '../../identity/sign-in/stay-authorised.ts';
import { attentionIntervalMs, noteAttentionSoon } from '../../session/activity.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSession } from '../../session/find.ts';

/** Notes that someone is looking at a session, for as long as their socket answers. */
export async function attendSession(ctx: MemberContext, http: HttpContext, id: string): Promise<Response> {
  await getSession(ctx, id);
  return acceptSocketOrChannel(ctx, http, (socket, closed) => {
    let heardAt = Date.now();
    const beat = (): void => (Date.now() - heardAt > PONG_LIMIT_MS ? socket.terminate() : socket.ping());
    const note = (): void => noteAttentionSoon(ctx, id);
    const timers = [setInterval(beat, BEAT_INTERVAL_MS), setInterval(note, attentionIntervalMs(ctx))];
    socket.on('pong', () => {
      heardAt = Date.now();
    });
    note();
    void stayAuthorised(ctx, http.req.raw.headers, closed, (member) => getSession({ ...ctx, ...member }, id)).then(
      ({ refused }) => {
        timers.forEach(clearInterval);
        socket.close(refused ? SOCKET_CLOSE.denied : SERVER_ERROR);
      },
    );
  });
}
