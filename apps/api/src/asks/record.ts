import { randomUUID } from 'node:crypto';
import { type AskRow, asks, preparedRows, type SessionRow } from '@farhand/db';
import { type AskKind, type NewEvent, storable } from '@farhand/protocol';
import { and, eq, inArray, type SQL, sql } from 'drizzle-orm';
import type { Tx } from '../platform/context.ts';
import { changeAsk, openAsk } from './store.ts';

type AskReport = Extract<NewEvent, { type: 'ask.raised' | 'ask.settled' }>;

const HOOK_KINDS: AskKind[] = ['permission', 'question'];
const DIALOG_TITLE = 'Waiting at a dialog in its terminal';

function openOf(tx: Tx, sessionId: string, kinds: AskKind[], only?: SQL): Promise<AskRow[]> {
  const isOpen = and(eq(asks.sessionId, sessionId), eq(asks.state, 'open'), inArray(asks.kind, kinds), only);
  return tx.select().from(asks).where(isOpen).orderBy(asks.createdAt);
}

export function isAskReport(event: NewEvent): event is AskReport {
  return event.type === 'ask.raised' || event.type === 'ask.settled';
}

/** Safe to repeat. The caller holds the session's lock, as for all here. */
export async function recordAskReport(tx: Tx, session: SessionRow, { type, at, data }: AskReport): Promise<void> {
  if (session.state === 'ended') return;
  if (type === 'ask.raised') {
    const { id, kind, title, detail } = data;
    await openAsk(tx, { id, kind, title, detail, sessionId: session.id, createdAt: new Date(at) });
    return;
  }
  const { id, state, answer, answeredBy, note } = data;
  const [ask] = await openOf(tx, session.id, HOOK_KINDS, eq(asks.id, id));
  if (ask) await changeAsk(tx, ask, { state, answer, answeredBy, note });
}

export const isOpenDialog: SQL = sql`state = 'open' and kind = 'dialog'`;

const dialogOf = preparedRows(asks, ({ sessionId }) => sql`session_id = ${sessionId} and ${isOpenDialog}`);

/** A session has at most one open dialog, which follows its screen. */
export async function recordDialog(tx: Tx, sessionId: string, screen: string | undefined): Promise<void> {
  const [ask] = await dialogOf(tx, { sessionId });
  if (screen === undefined) {
    if (ask) await changeAsk(tx, ask, { state: 'answered', note: 'The dialog has closed in the terminal.' });
  } else if (!ask) {
    await openAsk(tx, { id: randomUUID(), sessionId, kind: 'dialog', title: DIALOG_TITLE, detail: { screen } });
  } else if (ask.detail.screen !== storable(screen)) await changeAsk(tx, ask, { detail: { screen } });
}

/** What blocked a process goes with it. Tasks outlive it. */
export async function cancelBlockingAsks(tx: Tx, sessionId: string): Promise<void> {
  for (const ask of await openOf(tx, sessionId, [...HOOK_KINDS, 'dialog'])) {
    await changeAsk(tx, ask, { state: 'cancelled', note: 'Its session ended.' });
  }
}
