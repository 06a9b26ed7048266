import type { SessionRow } from '@farhand/db';
import type { Tx } from '../../platform/transaction.ts';
import { excerpt } from '../../platform/wording.ts';
import { lastEvents } from '../../timeline/read.ts';

const BRIEF_ENTRIES = 8;
const ENTRY_CHARACTERS = 400;

/** Whether it has a conversation to go on with. One that heard only a task's answer has one, and no title. */
export async function wasPrompted(tx: Tx, { id, title }: SessionRow): Promise<boolean> {
  return title !== null || (await lastEvents(tx, id, ['user.message'], 1)).length > 0;
}

/** How a session's conversation ended, for an agent that cannot resume it. */
export async function briefFrom(tx: Tx, sessionId: string): Promise<string> {
  // Subagents' entries are among these, so more are read than are kept.
  const recent = await lastEvents(tx, sessionId, ['user.message', 'assistant.message'], 10 * BRIEF_ENTRIES);
  const lines = recent
    .filter(({ data }) => !data.agentId)
    .slice(-BRIEF_ENTRIES)
    .map(
      ({ type, data }) =>
        `${type === 'user.message' ? 'Me' : 'You'}: ${excerpt(data.text.replace(/\s+/g, ' '), ENTRY_CHARACTERS)}`,
    );
  return [
    'Context: our previous session in this folder ended and could not be resumed. It finished with:',
    ...lines,
    'That is background only. My new message follows.',
  ].join('\n');
}
