import { randomUUID } from 'node:crypto';
import type { RunRow, SessionRow } from '@farhand/db';
import type { TurnError } from '@farhand/protocol';
import { formatTime } from '../../platform/wording.ts';
import { noteContinuesAt } from '../../session/asks/error.ts';
import type { LockedSession } from '../../session/context.ts';
import { findScheduled, reschedule } from '../../session/messages/scheduled.ts';
import { queueMessage } from '../../session/messages/send.ts';
import { retryOf } from '../../session/turns/retry.ts';
import { changeRun } from './store.ts';

/** Where the engine names no time, the wait doubles from the first to the last of these. */
const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [60_000, 3_600_000];
/** Whoever signs an agent in has finished once they have pressed no key for this long. */
const AFTER_KEYS_MS = 10_000;

const AWAITED: Partial<Record<TurnError['kind'], string>> = {
  usage_limit: 'the usage limit to reset',
  rate_limit: 'the rate limit to pass',
  auth: 'someone to sign the agent in',
};

/** Whether time, or a person's sign-in, mends this. */
export function canWaitOut({ kind }: TurnError): boolean {
  return kind in AWAITED;
}

function nextTry({ waits }: RunRow, { retryAt }: TurnError): Date {
  const named = Date.parse(retryAt ?? '');
  // An engine that names a time which has passed must not be tried again without a pause.
  if (named > Date.now() || (named > 0 && waits === 0)) return new Date(named);
  return new Date(Date.now() + Math.min(FIRST_WAIT_MS * 2 ** waits, LONGEST_WAIT_MS));
}

export function waitingReason({ lastTurn }: SessionRow, notBefore: Date): string {
  return `Waiting for ${AWAITED[lastTurn?.error?.kind ?? 'other'] ?? 'its time'}. It tries again at ${formatTime(notBefore)}.`;
}

/** Queues the run's next try for later. That uses no step, and its clock stands still meanwhile. */
export async function waitOut(session: LockedSession, run: RunRow, turnId: string, error: TurnError): Promise<void> {
  const { text: prompt } = await retryOf(session, turnId);
  const notBefore = nextTry(run, error);
  const { id: messageId } = await queueMessage(
    session,
    { userId: run.ownerId, name: run.ownerName },
    { id: randomUUID(), text: prompt, origin: 'tool', notBefore },
  );
  const reason = waitingReason(session.row, notBefore);
  await changeRun(session, run, { state: 'waiting', reason, prompt, messageId, waits: run.waits + 1 });
  await noteContinuesAt(session, notBefore);
}

/** If the run waits for a sign-in, keys in the terminal are that sign-in, and it tries again soon after them. */
export async function tryAfterSignIn(session: LockedSession, run: RunRow): Promise<boolean> {
  if (session.row.lastTurn?.error?.kind !== 'auth' || (await findScheduled(session))?.id !== run.messageId)
    return false;
  await reschedule(session, new Date(Date.now() + AFTER_KEYS_MS));
  return true;
}
