import { asks } from '@farhand/db';
import { type AskDetail, type AskKind, choicesFor, type NewEvent } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { choicesOf } from '../../fleet/repos/find.ts';
import type { LockedSession } from '../context.ts';
import { changeAsk, openAsk, openAsksOf } from './store.ts';

type AskReport = Extract<NewEvent, { type: 'ask.raised' | 'ask.settled' }>;

const HOOK_KINDS: AskKind[] = ['permission', 'question'];

/** A plan may be approved with a mode only where the machine's owner allows that mode. */
async function withAllowedMode({ tx, row }: LockedSession, detail: AskDetail): Promise<AskDetail> {
  if (!detail.editMode) return detail;
  const { modes } = choicesFor(await choicesOf(tx, row.repoId), row.engine);
  return modes.includes(detail.editMode) ? detail : { ...detail, editMode: undefined };
}

export function isAskReport(event: NewEvent): event is AskReport {
  return event.type === 'ask.raised' || event.type === 'ask.settled';
}

/** Safe to repeat. */
export async function recordAskReport(session: LockedSession, { type, at, data }: AskReport): Promise<void> {
  if (session.row.state === 'ended') return;
  if (type === 'ask.raised') {
    const { id, kind, title, detail } = data;
    return openAsk(session, {
      id,
      kind,
      title,
      detail: await withAllowedMode(session, detail),
      createdAt: new Date(at),
    });
  }
  const { id, state, answer, answeredBy, note } = data;
  const [ask] = await openAsksOf(session, HOOK_KINDS, eq(asks.id, id));
  if (ask) await changeAsk(session, ask, { state, answer, answeredBy, note });
}

/** Approvals, questions and dialogs end with their process. Tasks outlive it. */
export async function cancelBlockingAsks(session: LockedSession): Promise<void> {
  for (const ask of await openAsksOf(session, [...HOOK_KINDS, 'dialog'])) {
    await changeAsk(session, ask, { state: 'cancelled', note: 'Its session ended.' });
  }
}
