import { events, type LaunchRequest, type SessionRow } from '@farhand/db';
import { and, eq, type SQL, sql } from 'drizzle-orm';
import type { Tx } from '../platform/transaction.ts';
import { excerpt } from '../platform/wording.ts';
import { lastEvents } from '../timeline/read.ts';

const BRIEF_ENTRIES = 8;
const ENTRY_CHARACTERS = 400;
const EARLIER_BRIEF_CHARACTERS = 8000;

/** A command, such as `/model`, goes to the engine without the brief. */
const IS_PROMPT: SQL = sql`${events.type} = 'user.message' and ${events.data} ->> 'text' !~ '^[[:space:]]*[/!]'`;
const IS_ANSWER: SQL = sql`${events.type} in ('assistant.message', 'tool.call')`;
const IS_NEW_CONVERSATION: SQL = sql`${events.type} = 'conversation.changed' and ${events.data} ->> 'from' is not null`;

async function has(tx: Tx, sessionId: string, which: SQL): Promise<boolean> {
  const ofSession = and(eq(events.timelineId, sessionId), sql`(${which})`);
  return (await tx.select({ seq: events.seq }).from(events).where(ofSession).limit(1)).length > 0;
}

/** Whether it has a conversation to go on with. One that heard only a task's answer has one, and no title. */
export async function wasPrompted(tx: Tx, { id, title }: SessionRow): Promise<boolean> {
  return title !== null || (await lastEvents(tx, id, ['user.message'], 1)).length > 0;
}

/** The brief that it started from. A resume has one too, which is used only if the conversation is lost. */
export function startingBrief({ continuity, launch }: SessionRow): string | undefined {
  const wasBriefed = continuity ? continuity === 'briefed' : !launch.conversationId;
  return wasBriefed ? launch.brief : undefined;
}

/** The brief that it started from, unless it has since left that conversation, or has an event of this kind. */
async function ownBrief(tx: Tx, session: SessionRow, unless: SQL = sql`false`): Promise<string | undefined> {
  const brief = startingBrief(session);
  return brief && !(await has(tx, session.id, sql`${IS_NEW_CONVERSATION} or ${unless}`)) ? brief : undefined;
}

/** The brief that it started from, if no prompt has entered since. */
export function unheardBrief(tx: Tx, session: SessionRow): Promise<string | undefined> {
  return ownBrief(tx, session, IS_PROMPT);
}

/** An engine may drop a prompt whose turn failed or was interrupted before any answer, and the brief with it. */
export async function mayHaveDroppedBrief(tx: Tx, session: SessionRow): Promise<boolean> {
  const { lastTurn, turnId } = session;
  if (!lastTurn || turnId || lastTurn.outcome === 'completed') return false;
  return (await ownBrief(tx, session, IS_ANSWER)) !== undefined;
}

/** How a session's conversation ended, for an agent that cannot resume it. */
async function briefFrom(tx: Tx, session: SessionRow): Promise<string> {
  // Subagents' entries are among these, so more are read than are kept.
  const recent = await lastEvents(tx, session.id, ['user.message', 'assistant.message'], 10 * BRIEF_ENTRIES);
  const lines = recent
    .filter(({ data }) => !data.agentId)
    .slice(-BRIEF_ENTRIES)
    .map(
      ({ type, data }) =>
        `${type === 'user.message' ? 'Me' : 'You'}: ${excerpt(data.text.replace(/\s+/g, ' '), ENTRY_CHARACTERS)}`,
    );
  const earlier = await ownBrief(tx, session);
  return [
    'Context: our previous session in this folder ended, and this is a brief of it. It finished with:',
    ...lines,
    ...(earlier
      ? ['It had begun from this brief:', excerpt(earlier, EARLIER_BRIEF_CHARACTERS).replace(/^/gm, '> ')]
      : []),
    'That is background only. My new message follows.',
  ].join('\n');
}

/** What a launch needs to go on with a session's conversation. */
export async function conversationOf(
  tx: Tx,
  session: SessionRow,
): Promise<Pick<LaunchRequest, 'conversationId' | 'brief'>> {
  const unheard = await unheardBrief(tx, session);
  if (unheard) return { brief: unheard };
  return { conversationId: session.conversationId ?? undefined, brief: await briefFrom(tx, session) };
}
