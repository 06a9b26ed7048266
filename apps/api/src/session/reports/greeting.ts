import { prepared, runners, type SessionRow, sessions } from '@farhand/db';
import {
  type EventData,
  Failure,
  installLine,
  LINK_CLOSE,
  type Params,
  type Result,
  type ServerMethods,
} from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import type { Link } from '../../fleet/links/link.ts';
import { syncInventory } from '../../fleet/repos/inventory.ts';
import { changedTopic } from '../../platform/org-changes.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../context.ts';
import { endSession } from '../lifecycle/end.ts';
import { returnStaleMessages, staleBefore } from '../messages/return-stale.ts';
import { running } from '../process.ts';
import { withSessionIn } from '../with-session.ts';

type Hello = Params<ServerMethods, 'hello'>;
type Welcome = Result<ServerMethods, 'hello'>;

type Known = Pick<SessionRow, 'id' | 'state' | 'cursors'>;

const noteGreeting = prepared<{ runnerId: string; linkVersion: number; build: string | null; at: string }>(
  ({ runnerId, linkVersion, build, at }) => sql`
    update ${runners} set link_version = ${linkVersion}, build = ${build}::jsonb, last_seen_at = ${at}
    where id = ${runnerId} and revoked_at is null returning id`,
);

/**
 * Those that have a process or are getting one, and those that the runner lists. The list is JSON, since Postgres would
 * make a new plan for each array.
 */
const findSessions = prepared<{ runnerId: string; listed: string }, Known>(
  ({ runnerId, listed }) => sql`
    select id, state, cursors from ${sessions} where runner_id = ${runnerId} and ${running}
    union
    select id, state, cursors from jsonb_array_elements_text(${listed}::jsonb) listed, lateral (
      select id, state, cursors, runner_id from ${sessions} where id = listed::uuid limit 1) found
    where runner_id = ${runnerId}
    order by id`,
);

/** Brings the server's rows in line with what the runner has, and only then counts it as online. */
export async function greet(ctx: OrgContext, link: Link, hello: Hello): Promise<Welcome> {
  const { runnerId, lastSeenAt } = link;
  if (lastSeenAt && lastSeenAt < staleBefore()) await returnStaleMessages(ctx, runnerId);
  const build = hello.build ? JSON.stringify(hello.build) : null;
  const known = await ctx.admissions.run(() =>
    transact(ctx, async (tx) => {
      const [noted, rows] = await Promise.all([
        noteGreeting(tx, { runnerId, linkVersion: hello.linkVersion, build, at: new Date().toISOString() }),
        findSessions(tx, { runnerId, listed: JSON.stringify('sessions' in hello ? hello.sessions : []) }),
      ]);
      if (noted.length === 0) return 'revoked';
      // Its version is kept, to say why it is not online.
      if (!('sessions' in hello)) return 'outdated';

      await syncInventory(tx, runnerId, hello);
      const listed = await endUnlisted(ctx, tx, rows, new Set(hello.sessions));
      // A greeting that was held up on its way knows nothing of the sessions that were started since.
      if (ctx.links.isSuperseded(link)) {
        throw refuse(link, LINK_CLOSE.replaced, new Failure('conflict', 'This runner has a newer link. Use that one.'));
      }
      return listed;
    }),
  );
  if (known === 'revoked')
    throw refuse(link, LINK_CLOSE.revoked, new Failure('runner_revoked', 'This runner was revoked.'));
  if (known === 'outdated') {
    const command = hello.build ? 'farhand upgrade' : installLine(ctx.config.publicUrl);
    const message = `This runner is too old for the server. On this machine, run \`${command}\`.`;
    throw refuse(link, LINK_CLOSE.outdated, new Failure('runner_outdated', message));
  }
  if (!link.closed) ctx.links.add(link);
  ctx.bus.wake(changedTopic(ctx.orgId));
  ctx.log.info({ runnerId, version: 'version' in hello && hello.version }, 'runner connected');
  return { sessions: known.map(({ id, cursors }) => ({ sessionId: id, cursors })) };
}

/** Closes the link once the failure has been sent as the answer. */
function refuse(link: Link, code: number, failure: Failure): Failure {
  setImmediate(() => link.close(code));
  return failure;
}

/** Ends the sessions that the runner has no record of, and returns the rows of those that it has. */
async function endUnlisted(ctx: OrgContext, tx: Tx, rows: Known[], listed: Set<string>): Promise<Known[]> {
  for (const { id, state } of rows.filter((row) => !listed.has(row.id))) {
    const ending: EventData<'session.ended'> =
      state === 'starting'
        ? { reason: 'launch_failed', detail: 'The runner went offline before it started the process.' }
        : { reason: 'lost', detail: 'The runner came back with no record of this session.' };
    await withSessionIn(ctx, tx, id, (session) => endSession(session, ending));
  }
  return rows.filter((row) => listed.has(row.id));
}
