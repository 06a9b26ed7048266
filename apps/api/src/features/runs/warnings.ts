import { events } from '@farhand/db';
import type { EventData } from '@farhand/protocol';
import { and, eq, inArray } from 'drizzle-orm';
import type { Tx } from '../../platform/transaction.ts';
import { excerpt } from '../../platform/wording.ts';

const QUOTED_CHARACTERS = 200;

function warningOf({ type, data }: { type: string; data: unknown }): string[] {
  if (type === 'notice') {
    const { code, text } = data as EventData<'notice'>;
    return code === 'worktree_warning' ? [excerpt(text.replace(/\s+/g, ' '), QUOTED_CHARACTERS)] : [];
  }
  const { exitCode } = data as EventData<'setup.finished'>;
  return exitCode === 0 ? [] : [`Its worktree's setup failed with code ${exitCode}.`];
}

/** What went wrong as a session's worktree was made, in sentences, for someone who was not there. */
export async function worktreeWarnings(tx: Tx, sessionId: string): Promise<string[]> {
  const found = await tx
    .select({ type: events.type, data: events.data })
    .from(events)
    .where(and(eq(events.timelineId, sessionId), inArray(events.type, ['notice', 'setup.finished'])))
    .orderBy(events.seq);
  return found.flatMap(warningOf);
}
