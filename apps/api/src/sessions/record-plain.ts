import { events, PLAN_BY_KEYS, prepared, type Statement, searchBacklog, sessions, timelines } from '@farhand/db';
import { mapStrings, type Params, type ServerMethods, storable, type TimelineEvent } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { type OrgContext, transact } from '../platform/context.ts';
import { activeRun } from '../runs/store.ts';
import { wakeRun } from '../runs/wake.ts';
import { byFingerprint, toRows } from '../timeline/append.ts';
import { latestLineOf } from './last-line.ts';
import { repliesIn, saveReplies, setTotals } from './usage.ts';

/** These change nothing of a session but its last line, its tokens and when it was last active. */
const PLAIN_TYPES = ['assistant.message', 'assistant.thinking', 'tool.call', 'tool.result', 'usage'];
const UNIQUE_VIOLATION = '23505';

type Slot = 'id' | 'runnerId' | 'cursors' | 'line' | 'at' | 'fingerprints' | 'json' | 'count' | 'size' | 'replies';

/** Does nothing, and gives no row, if the session is not this runner's or any of the events is stored already. */
function store({ withUsage }: { withUsage: boolean }): Statement<Record<Slot, unknown>, { before: number }> {
  return prepared(
    ({ id, runnerId, cursors, line, at, fingerprints, json, count, size, replies }) => sql`
      with session as (
        update ${sessions} set cursors = ${cursors}, last_line = coalesce(${line}, last_line), last_active_at = ${at}
          ${sql`, ${setTotals(replies)}`.if(withUsage)}
        where id = ${id} and runner_id = ${runnerId} and stored_fingerprints(${fingerprints}::text::uuid[]) = '{}'
        returning id),
      ${sql`saved as (${saveReplies(replies)}),`.if(withUsage)}
      numbered as (
        update ${timelines} set head = head + ${count} where id = (select id from session)
        returning id, head, head - ${count} as before),
      noted as (
        insert into ${searchBacklog} (timeline_id, first_seq, last_seq, size) select id, before + 1, head, ${size} from numbered),
      stored as (
        insert into ${events} (timeline_id, seq, fingerprint, type, at, data)
        select id, before + seq, fingerprint, type, at, data from numbered,
          jsonb_to_recordset(${json}::jsonb) as batch (seq integer, fingerprint uuid, type text, at timestamptz, data jsonb))
      select before from numbered`,
  );
}

const storePlain = store({ withUsage: false });
const storeWithUsage = store({ withUsage: true });
const takeLock = prepared<{ id: string }>(
  ({ id }) => sql`select ${PLAN_BY_KEYS} from ${sessions} where id = ${id} for no key update`,
);

/** Stores what an agent says and does in mid-turn in one round trip. False, with nothing stored, for any other batch. */
export async function recordPlainEvents(
  ctx: OrgContext,
  runnerId: string,
  { sessionId: id, events: batch, cursors }: Params<ServerMethods, 'events.append'>,
): Promise<boolean> {
  const isPlain = batch.every(({ type, data }) => PLAIN_TYPES.includes(type) && !('imported' in data && data.imported));
  if (batch.length === 0 || !isPlain) return false;
  const fitted = byFingerprint(id, batch);
  const rows = toRows(fitted, 1);
  const json = JSON.stringify(rows);
  const values = {
    id,
    runnerId,
    cursors: JSON.stringify(mapStrings(cursors, storable)),
    line: latestLineOf([...fitted.values()]) ?? null,
    at: new Date().toISOString(),
    fingerprints: `{${[...fitted.keys()]}}`,
    json,
    count: rows.length,
    size: json.length,
    replies: repliesIn(fitted.values()),
  };
  const sent = await transact(ctx, async (tx) => {
    if (values.replies) tx.commitBehind(takeLock(tx, { id }));
    const answers = Promise.all([(values.replies ? storeWithUsage : storePlain)(tx, values), activeRun(tx, id)]);
    tx.commitBehind(answers);
    return { answers };
  }).catch((error: { code?: string }) => {
    // Another link stored one of them while this waited for the session's lock.
    if (error.code !== UNIQUE_VIOLATION) throw error;
  });
  const [[stored], run] = (await sent?.answers) ?? [[]];
  if (!stored) return false;
  ctx.bus.wake(
    id,
    rows.map(({ seq, type, at, data }) => ({ seq: stored.before + seq, type, at, data }) as TimelineEvent),
  );
  if (run) wakeRun(ctx, id);
  return true;
}
