import { type AskRow, asks } from '@farhand/db';
import { type Ask, type AskKind, type EventBody, mapStrings, maskAll, storable } from '@farhand/protocol';
import { and, eq, inArray, type SQL } from 'drizzle-orm';
import { findEngine } from '../../fleet/runners/engines.ts';
import type { LockedSession } from '../context.ts';

export function presentAsk(row: AskRow): Ask {
  const { id, sessionId, kind, title, detail, state, number, answer, answeredBy, note, delivery } = row;
  return maskAll({
    id,
    sessionId,
    kind,
    title,
    detail,
    state,
    number,
    answer,
    answeredBy,
    note,
    delivery,
    createdAt: row.createdAt.toISOString(),
  });
}

export function askEvent(ask: AskRow): EventBody {
  return { type: 'ask.state', data: presentAsk(ask) };
}

export async function findAsk({ tx }: LockedSession, id: string): Promise<AskRow | undefined> {
  const [ask] = await tx.select().from(asks).where(eq(asks.id, id));
  return ask;
}

export function openAsksOf({ tx, id }: LockedSession, kinds: AskKind[], only?: SQL): Promise<AskRow[]> {
  const isOpen = and(eq(asks.sessionId, id), eq(asks.state, 'open'), inArray(asks.kind, kinds), only);
  return tx.select().from(asks).where(isOpen).orderBy(asks.createdAt);
}

/** It does nothing if the id is known already. */
export async function openAsk(session: LockedSession, ask: Omit<typeof asks.$inferInsert, 'sessionId'>): Promise<void> {
  const { supports } = await findEngine(session.tx, session.row.runnerId, session.row.engine);
  const { createdAt, ...text } = supports.terminal ? ask : { ...ask, detail: { ...ask.detail, noTerminal: true } };
  const [opened] = await session.tx
    .insert(asks)
    .values({ ...mapStrings(maskAll(text), storable), sessionId: session.id, createdAt })
    .onConflictDoNothing()
    .returning();
  if (!opened) return;
  await session.append(askEvent(opened));
  await session.announce('askOpened', opened);
}

/** The one way that an ask changes, so that every card of it follows. An ask of another session moves to this one. */
export async function changeAsk(
  session: LockedSession,
  ask: AskRow,
  changes: Partial<Omit<AskRow, 'createdAt' | 'sessionId'>>,
): Promise<AskRow> {
  const { answer, delivery } = { ...ask, ...changes };
  // A task's answer is kept whole until the agent has heard it.
  const isUnheard = delivery !== null && delivery.state !== 'delivered';
  const clean = mapStrings(
    { ...maskAll(changes), answer: isUnheard ? answer : maskAll(answer), sessionId: session.id },
    storable,
  );
  await session.tx.update(asks).set(clean).where(eq(asks.id, ask.id));
  const changed = { ...ask, ...clean };
  await session.append(askEvent(changed));
  await session.announce('askChanged', changed, ask);
  return changed;
}
