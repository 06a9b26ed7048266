import { randomUUID } from 'node:crypto';
import { type AskRow, asks, preparedRows } from '@farhand/db';
import { type AskKind, type NewEvent, storable } from '@farhand/protocol';
import { and, eq, inArray, type SQL, sql } from 'drizzle-orm';
import type { LockedSession } from '../context.ts';
import { changeAsk, openAsk } from './store.ts';

type AskReport = Extract<NewEvent, { type: 'ask.raised' | 'ask.settled' }>;

const HOOK_KINDS: AskKind[] = ['permission', 'question'];
const DIALOG_TITLE = 'Waiting at a dialog in its terminal';

function openAsksOf({ tx, id }: LockedSession, kinds: AskKind[], only?: SQL): Promise<AskRow[]> {
  const isOpen = and(eq(asks.sessionId, id), eq(asks.state, 'open'), inArray(asks.kind, kinds), only);
  return tx.select().from(asks).where(isOpen).orderBy(asks.createdAt);
}

export function isAskReport(event: NewEvent): event is AskReport {
  return event.type === 'ask.raised' || event.type === 'ask.settled';
}

/** Safe to repeat. */
export async function recordAskReport(session: LockedSession, { type, at, data }: AskReport): Promise<void> {
  if (session.row.state === 'ended') return;
  if (type === 'ask.raised') {
    const { id, kind, title, detail } = data;
    return openAsk(session, { id, kind, title, detail, createdAt: new Date(at) });
  }
  const { id, state, answer, answeredBy, note } = data;
  const [ask] = await openAsksOf(session, HOOK_KINDS, eq(asks.id, id));
  if (ask) await changeAsk(session, ask, { state, answer, answeredBy, note });
}

const findDialog = preparedRows(asks, ({ id }) => sql`session_id = ${id} and state = 'open' and kind = 'dialog'`);

/** A session has at most one open dialog, which follows its screen. */
export async function recordDialog(session: LockedSession, screen: string | undefined): Promise<void> {
  const [ask] = await findDialog(session.tx, { id: session.id });
  if (screen === undefined) {
    if (ask) await changeAsk(session, ask, { state: 'answered', note: 'The dialog has closed in the terminal.' });
  } else if (!ask) {
    await openAsk(session, { id: randomUUID(), kind: 'dialog', title: DIALOG_TITLE, detail: { screen } });
  } else if (ask.detail.screen !== storable(screen)) await changeAsk(session, ask, { detail: { screen } });
}

/** Approvals, questions and dialogs end with their process. Tasks outlive it. */
export async function cancelBlockingAsks(session: LockedSession): Promise<void> {
  for (const ask of await openAsksOf(session, [...HOOK_KINDS, 'dialog'])) {
    await changeAsk(session, ask, { state: 'cancelled', note: 'Its session ended.' });
  }
}
