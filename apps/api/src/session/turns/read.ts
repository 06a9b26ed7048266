import { events, type Transaction, type TurnRow, turns } from '@farhand/db';
import { type EventType, Failure, maskAll, type Page, type Turn, type TurnQuery } from '@farhand/protocol';
import { and, eq, gt, type SQL, sql } from 'drizzle-orm';
import { type OrderedQuery, readPaced, readPage } from '../../platform/pages.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../context.ts';
import { visibleSession } from '../find.ts';
import { IS_UNDONE } from './is-undone.ts';

type Found = { turn: TurnRow; prompt: string | null; reply: string | null; undone: boolean };

/** The text of the turn's first or last event of this type, other than a subagent's. */
function textIn(type: EventType, order: 'asc' | 'desc'): SQL<string | null> {
  return sql`(
    select e.data ->> 'text' from ${events} e
    where e.timeline_id = turns.session_id and e.seq between turns.start_seq and coalesce(turns.end_seq, 9e15::bigint)
      and e.type = ${type} and e.data ->> 'agentId' is null
    order by e.seq ${sql.raw(order)} limit 1)`;
}

function selectTurns(tx: Transaction, sessionId: string, which: SQL | undefined): OrderedQuery<Found> {
  return tx
    .select({
      turn: turns,
      prompt: textIn('user.message', 'asc'),
      reply: textIn('assistant.message', 'desc'),
      undone: IS_UNDONE,
    })
    .from(turns)
    .where(and(eq(turns.sessionId, sessionId), which))
    .orderBy(turns.startSeq);
}

function presentTurn({
  turn: { id, outcome, error, messageId, changes, startedAt, endedAt },
  prompt,
  reply,
  undone,
}: Found): Turn {
  const times = { startedAt: startedAt.toISOString(), endedAt: endedAt?.toISOString() ?? null };
  const counted = changes && { totals: changes.totals, files: changes.files, missing: changes.missing };
  return maskAll({ id, outcome, error, prompt, reply, messageId, changes: counted, undone, ...times });
}

export async function findTurn(tx: Transaction, sessionId: string, id: string): Promise<Turn | undefined> {
  const [found] = await selectTurns(tx, sessionId, eq(turns.id, id)).limit(1);
  return found && presentTurn(found);
}

export function getTurn(ctx: MemberContext, sessionId: string, id: string): Promise<Turn> {
  return transact(ctx, async (tx) => {
    await visibleSession(tx, ctx, sessionId);
    const turn = await findTurn(tx, sessionId, id);
    if (!turn) throw new Failure('not_found', 'This session has no turn with that id.');
    return turn;
  });
}

export function listTurns(
  ctx: MemberContext,
  sessionId: string,
  { after = 0, limit, only }: TurnQuery,
): Promise<Page<Turn>> {
  return readPaced(ctx, async (tx) => {
    await visibleSession(tx, ctx, sessionId);
    const which = and(gt(turns.startSeq, after), only && IS_UNDONE);
    const { rows, more } = await readPage(tx, selectTurns(tx, sessionId, which), limit);
    return { items: rows.map(presentTurn), next: more ? String(rows.at(-1)?.turn.startSeq) : null };
  });
}
