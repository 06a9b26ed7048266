import { messages, prepared, runners, runs, type SessionRow, sessions } from '@farhand/db';
import { Failure, LINK_CLOSE, type Params, type Result, type ServerMethods } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { resumeWatches } from '../conversations/watch.ts';
import { isPending } from '../messages/queue.ts';
import { returnStaleMessages, staleBefore } from '../messages/return-stale.ts';
import { settleSoon } from '../messages/settle.ts';
import { inBackground, type OrgContext, type Tx, transact } from '../platform/context.ts';
import { syncInventory } from '../repos/sync-inventory.ts';
import { isActive } from '../runs/store.ts';
import { wakeActiveRuns } from '../runs/wake.ts';
import { endSession } from '../sessions/end.ts';
import { notEnded } from '../sessions/find.ts';
import type { Link } from './link.ts';

type Hello = Params<ServerMethods, 'hello'>;
type Welcome = Result<ServerMethods, 'hello'>;

type Known = Pick<SessionRow, 'id' | 'state' | 'cursors'>;

const noteGreeting = prepared<{ runnerId: string; linkVersion: number; at: string }>(
  ({ runnerId, linkVersion, at }) => sql`
    update ${runners} set link_version = ${linkVersion}, last_seen_at = ${at}
    where id = ${runnerId} and revoked_at is null returning id`,
);

/**
 * Those that have a process or are getting one, and those that the runner lists. The list is JSON, since Postgres would
 * make a new plan for each array.
 */
const findSessions = prepared<{ runnerId: string; listed: string }, Known>(
  ({ runnerId, listed }) => sql`
    select id, state, cursors from ${sessions} where runner_id = ${runnerId} and ${notEnded} and not watching
    union
    select id, state, cursors from jsonb_array_elements_text(${listed}::jsonb) listed, lateral (
      select id, state, cursors, runner_id from ${sessions} where id = listed::uuid limit 1) found
    where runner_id = ${runnerId}
    order by id`,
);

const findWaiting = prepared<{ runnerId: string }, { runs: boolean; watches: boolean; messages: boolean }>(
  ({ runnerId }) => sql`
    select exists (select from ${runs} join ${sessions} on sessions.id = session_id where runner_id = ${runnerId} and ${isActive}) as runs,
      exists (select from ${sessions} where runner_id = ${runnerId} and ${notEnded} and watching) as watches,
      exists (
        select from ${sessions} join ${messages} on session_id = sessions.id
        where runner_id = ${runnerId} and ${notEnded} and ${isPending}) as messages`,
);

function admit<Value>(ctx: OrgContext, work: (tx: Tx) => Promise<Value>): Promise<Value> {
  return ctx.admissions.inTurn(() => transact(ctx, work));
}

/** Brings the server's rows in line with what the runner has, and only then counts it as online. */
export async function greet(ctx: OrgContext, link: Link, hello: Hello): Promise<Welcome> {
  const { runnerId, lastSeenAt } = link;
  if (lastSeenAt && lastSeenAt < staleBefore()) await returnStaleMessages(ctx, runnerId);
  const known = await admit(ctx, async (tx) => {
    const [noted, rows] = await Promise.all([
      noteGreeting(tx, { runnerId, linkVersion: hello.linkVersion, at: new Date().toISOString() }),
      findSessions(tx, { runnerId, listed: JSON.stringify('sessions' in hello ? hello.sessions : []) }),
    ]);
    if (noted.length === 0) return 'revoked';
    // Its version is kept, to say why it is not online.
    if (!('sessions' in hello)) return 'outdated';

    tx.commitBehind(syncInventory(tx, runnerId, hello));
    const listed = await reconcile(tx, rows, new Set(hello.sessions));
    // A greeting that was held up on its way knows nothing of the sessions that were started since.
    if (ctx.links.isSuperseded(link)) {
      throw refuse(link, LINK_CLOSE.replaced, new Failure('conflict', 'This runner has a newer link. Use that one.'));
    }
    return listed;
  });
  if (known === 'revoked')
    throw refuse(link, LINK_CLOSE.revoked, new Failure('runner_revoked', 'This runner was revoked.'));
  if (known === 'outdated') {
    const message = 'This runner is too old for the server. Upgrade Farhand on this machine.';
    throw refuse(link, LINK_CLOSE.outdated, new Failure('runner_outdated', message));
  }
  if (!link.closed) ctx.links.add(link);
  ctx.log.info({ runnerId, version: 'version' in hello && hello.version }, 'runner connected');
  void resumeWaiting(ctx, runnerId, known);
  return { sessions: known.map(({ id, cursors }) => ({ sessionId: id, cursors })) };
}

/** Most runners have nothing waiting for them, which one look shows. If that look fails, everything is resumed. */
async function resumeWaiting(ctx: OrgContext, runnerId: string, known: Known[]): Promise<void> {
  const [waiting = { runs: true, watches: true, messages: true }] = await ctx.db
    .readInOrg(ctx.orgId, findWaiting, { runnerId })
    .catch((err: unknown) => {
      ctx.log.warn({ err, runnerId }, 'looking for what waits for a runner failed');
      return [];
    });
  if (waiting.runs) inBackground(ctx, 'waking runs', wakeActiveRuns(ctx, [runnerId]));
  if (waiting.watches) inBackground(ctx, 'resuming watches', resumeWatches(ctx, runnerId));
  if (waiting.messages) for (const { id, state } of known) if (state !== 'ended') settleSoon(ctx, id);
}

/** Closes the link once the failure has been sent as the answer. */
function refuse(link: Link, code: number, failure: Failure): Failure {
  setImmediate(() => link.close(code));
  return failure;
}

/** Ends the sessions that the runner has no record of, and returns the rows of those that it has. */
async function reconcile(tx: Tx, rows: Known[], listed: Set<string>): Promise<Known[]> {
  for (const { id, state } of rows.filter((row) => !listed.has(row.id))) {
    await endSession(
      tx,
      id,
      state === 'starting'
        ? { reason: 'launch_failed', detail: 'The runner went offline before it started the process.' }
        : { reason: 'lost', detail: 'The runner came back with no record of this session.' },
    );
  }
  return rows.filter((row) => listed.has(row.id));
}
