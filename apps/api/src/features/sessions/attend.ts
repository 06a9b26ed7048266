import { SOCKET_CLOSE } from '@farhand/protocol';
import { SERVER_ERROR } from '../../http/channel.ts';
import { keepAlive } from '../../http/keep-alive.ts';
import type { HttpContext } from '../../http/route.ts';
import { acceptSocketOrChannel } from '../../http/socket.ts';
import { stayAuthorised } from '../../identity/sign-in/stay-authorised.ts';
import { attentionIntervalMs, noteAttentionSoon } from '../../session/activity.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSession } from '../../session/find.ts';

/** Notes that someone is looking at a session, for as long as their socket answers. */
export async function attendSession(ctx: MemberContext, http: HttpContext, id: string): Promise<Response> {
  await getSession(ctx, id);
  return acceptSocketOrChannel(ctx, http, (socket, closed) => {
    keepAlive(socket);
    const note = (): void => noteAttentionSoon(ctx, id);
    const notes = setInterval(note, attentionIntervalMs(ctx));
    note();
    void stayAuthorised(ctx, http.req.raw.headers, closed, (member) => getSession({ ...ctx, ...member }, id)).then(
      ({ refused }) => {
        clearInterval(notes);
        socket.close(refused ? SOCKET_CLOSE.denied : SERVER_ERROR);
      },
    );
  });
}
