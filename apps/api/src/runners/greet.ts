import { runners, type SessionRow, sessions } from '@farhand/db';
import {
  Failure,
  LINK_CLOSE,
  OLDEST_LINK_VERSION,
  type Params,
  type Result,
  type ServerMethods,
} from '@farhand/protocol';
import { and, eq, inArray, isNull, or } from 'drizzle-orm';
import { resumeWatches } from '../conversations/watch.ts';
import { returnStaleMessages } from '../messages/return-stale.ts';
import { settleSoon } from '../messages/settle.ts';
import { inBackground, type OrgContext, type Tx, transact } from '../platform/context.ts';
import { syncInventory } from '../repos/sync-inventory.ts';
import { wakeActiveRuns } from '../runs/wake.ts';
import { endSession } from '../sessions/end.ts';
import { running } from '../sessions/find.ts';
import type { Link } from './link.ts';

type Hello = Params<ServerMethods, 'hello'>;
type Welcome = Result<ServerMethods, 'hello'>;

/** Brings the server's rows in line with what the runner has, and only then counts it as online. */
export async function greet(ctx: OrgContext, link: Link, hello: Hello): Promise<Welcome> {
  const { runnerId } = link;
  await returnStaleMessages(ctx, runnerId);
  const [runner] = await transact(ctx, (tx) =>
    tx
      .update(runners)
      .set({ linkVersion: hello.linkVersion, lastSeenAt: new Date() })
      .where(and(eq(runners.id, runnerId), isNull(runners.revokedAt)))
      .returning(),
  );
  if (!runner) throw refuse(link, LINK_CLOSE.revoked, new Failure('runner_revoked', 'This runner was revoked.'));
  if (hello.linkVersion < OLDEST_LINK_VERSION) {
    const message = 'This runner is too old for the server. Upgrade Farhand on this machine.';
    throw refuse(link, LINK_CLOSE.outdated, new Failure('runner_outdated', message));
  }

  const known = await transact(ctx, async (tx) => {
    await syncInventory(tx, runnerId, hello);
    const rows = await reconcile(tx, runnerId, hello.sessions);
    // A greeting that was held up on its way knows nothing of the sessions that were started since.
    if (ctx.links.isSuperseded(link)) {
      throw refuse(link, LINK_CLOSE.replaced, new Failure('conflict', 'This runner has a newer link. Use that one.'));
    }
    return rows;
  });
  if (!link.closed) ctx.links.add(link);
  ctx.log.info({ runnerId, version: hello.version }, 'runner connected');

  inBackground(ctx, 'waking runs', wakeActiveRuns(ctx, runnerId));
  inBackground(ctx, 'resuming watches', resumeWatches(ctx, runnerId));
  for (const { id, state } of known) {
    if (state !== 'ended') settleSoon(ctx, id);
  }
  return { sessions: known.map(({ id, cursors }) => ({ sessionId: id, cursors })) };
}

/** Closes the link once the failure has been sent as the answer. */
function refuse(link: Link, code: number, failure: Failure): Failure {
  setImmediate(() => link.close(code));
  return failure;
}

/** Ends the sessions that the runner has no record of, and returns the rows of those that it has. */
async function reconcile(tx: Tx, runnerId: string, listed: string[]): Promise<SessionRow[]> {
  const rows = await tx
    .select()
    .from(sessions)
    .where(and(eq(sessions.runnerId, runnerId), or(running, inArray(sessions.id, listed))))
    .orderBy(sessions.id);
  for (const { id, state } of rows.filter((row) => !listed.includes(row.id))) {
    await endSession(
      tx,
      id,
      state === 'starting'
        ? { reason: 'launch_failed', detail: 'The runner went offline before it started the process.' }
        : { reason: 'lost', detail: 'The runner came back with no record of this session.' },
    );
  }
  return rows.filter((row) => listed.includes(row.id));
}
