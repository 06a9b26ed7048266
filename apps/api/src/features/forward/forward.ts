import type { SessionRow } from '@farhand/db';
import { SOCKET_CLOSE } from '@farhand/protocol';
import type { WebSocket } from 'ws';
import { auditAlone } from '../../identity/audit.ts';
import { stayAuthorised } from '../../identity/sign-in/stay-authorised.ts';
import { attempt } from '../../platform/attempt.ts';
import { inBackground } from '../../platform/context.ts';
import { transact } from '../../platform/transaction.ts';
import { touchSession } from '../../session/activity.ts';
import type { MemberContext } from '../../session/context.ts';
import { drivableSession } from '../../session/find.ts';
import { openInFolder } from '../../session/streams.ts';
import { ForwardRelay } from './relay.ts';

const MAX_TOUCH_INTERVAL_MS = 60_000;

interface Forward {
  session: SessionRow;
  port: number;
  headers: Headers;
}

/** Serves one forward for as long as its member may drive the session, which meanwhile is not idle. */
export async function forwardPort(
  ctx: MemberContext,
  { session, port, headers }: Forward,
  socket: WebSocket,
  closed: AbortSignal,
): Promise<void> {
  // No connection is made without its entry in the audit log.
  const audited = auditAlone(ctx, 'port.forwarded', session.id, { port });
  const relay = new ForwardRelay(ctx.log, socket, async () => {
    await audited;
    return openInFolder(ctx, session, { kind: 'port', port });
  });
  inBackground(
    ctx,
    'auditing a forward',
    audited.catch((error: unknown) => {
      relay.close(SOCKET_CLOSE.detached);
      throw error;
    }),
  );

  const touch = (): void => inBackground(ctx, 'noting a forward', attempt(touchSession(ctx, session.id)));
  const timer = setInterval(touch, Math.min(MAX_TOUCH_INTERVAL_MS, (ctx.config.idleSeconds * 1000) / 4));
  touch();
  const { refused } = await stayAuthorised(ctx, headers, closed, (member) =>
    transact(ctx, (tx) => drivableSession(tx, member, session.id)),
  );
  clearInterval(timer);
  relay.close(refused ? SOCKET_CLOSE.denied : SOCKET_CLOSE.detached);
}
