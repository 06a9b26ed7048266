import { messages, type RunRow } from '@farhand/db';
import { maskSecrets } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { noteContinuesAt } from '../../session/asks/error.ts';
import type { LockedSession } from '../../session/context.ts';
import type { EndEvent } from '../../session/facts.ts';
import { moveMessages } from '../../session/messages/move.ts';
import { activeRun, changeRun } from './store.ts';
import type { Verdict } from './verdict.ts';
import { tryAfterSignIn } from './wait-out.ts';
import { worktreeWarnings } from './warnings.ts';

/** Takes back the run's message if it has not been typed yet. Returns whether it did. */
async function withdraw(session: LockedSession, { messageId }: RunRow): Promise<boolean> {
  if (!messageId) return false;
  const [message] = await moveMessages(session, { from: 'queued', to: 'cancelled', only: eq(messages.id, messageId) });
  if (message?.notBefore) await noteContinuesAt(session, undefined);
  return message !== undefined;
}

export async function pauseRun(session: LockedSession, cause: string): Promise<void> {
  const run = await activeRun(session);
  if (!run || run.paused) return;
  const messageId = (await withdraw(session, run)) ? null : run.messageId;
  const reason = `Paused: ${cause}. Resume it when you are done.`;
  await changeRun(session, run, { state: 'waiting', paused: true, messageId, reason });
}

export async function pauseRunForKeys(session: LockedSession): Promise<void> {
  const run = await activeRun(session);
  if (run && !(await tryAfterSignIn(session, run))) await pauseRun(session, 'someone typed in the terminal');
}

/** It never ends the session. */
export async function endRun(session: LockedSession, ending: Verdict): Promise<void> {
  const run = await activeRun(session);
  if (!run) return;
  await withdraw(session, run);
  const warnings = session.row.launch.unattended ? await worktreeWarnings(session.tx, session.id) : [];
  const note = [run.note ?? [], warnings].flat().join(' ') || null;
  const ended = await changeRun(session, run, { ...ending, note, paused: false, prompt: maskSecrets(run.prompt) });
  await session.announce('runEnded', ended);
}

export function failRunWithSession(session: LockedSession, { data }: EndEvent): Promise<void> {
  return endRun(session, { state: 'failed', reason: `Its session ended (${data.reason}) before it was done.` });
}

export async function stopRunOf(session: LockedSession, userId: string): Promise<void> {
  if ((await activeRun(session))?.ownerId !== userId) return;
  await endRun(session, { state: 'stopped', reason: 'Whoever started it may no longer drive this session.' });
}
