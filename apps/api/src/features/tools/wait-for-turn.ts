import { Failure, type ToolResult } from '@farhand/protocol';
import { diagnoseRunner } from '../../fleet/runners/connectivity.ts';
import type { LockedSession } from '../../session/context.ts';
import { describeEnd } from '../../session/describe.ts';
import { getSession, visibleSession } from '../../session/find.ts';
import { withSession } from '../../session/with-session.ts';
import { reportsTurns } from '../runs/agents.ts';
import { activeRun, changeRun } from '../runs/store.ts';
import { answerOf, describeAnswer, hasTurnToCome } from './answer.ts';
import { describeRun } from './check-work.ts';
import { type ExistingSession, existingSession } from './existing-session.ts';
import { listen } from './listen.ts';
import { asSentence, standingOf, waitsForPerson } from './standing.ts';
import { defineTool, type Tool, type ToolContext } from './tool.ts';

const RECHECK_MS = 1000;

export const waitForTurn: Tool = defineTool('wait_for_turn', {
  async run(ctx, { seconds, ...named }) {
    const found = await existingSession(ctx, named);
    const { repo, session, where } = found;
    if (!reportsTurns(repo, session.engine))
      throw new Failure('unsupported_engine', `Farhand sees no turns in ${where}. Read its terminal instead.`);
    if (!ctx.chat) await waitAtMost(ctx, session.id, seconds);

    const offline = await diagnoseRunner(ctx, session.runnerId);
    return withSession(ctx, session.id, async (locked) => {
      await visibleSession(locked.tx, ctx, locked.id);
      const result = (await hasTurnToCome(locked))
        ? await stillToCome(ctx, locked, found, offline)
        : await lastAnswer(locked, found, offline);
      return withRun(ctx, locked, result);
    });
  },
});

/** It ends early when only the person can move things on. */
async function waitAtMost(ctx: ToolContext, sessionId: string, seconds: number): Promise<void> {
  const deadline = AbortSignal.timeout(seconds * 1000);
  for await (const _ of ctx.bus.watch(sessionId, RECHECK_MS, deadline)) {
    const session = await getSession(ctx, sessionId);
    if (ctx.signal?.aborted || ctx.stopping.aborted || waitsForPerson(session)) return;
    if (!session.turnId && !(await withSession(ctx, sessionId, hasTurnToCome))) return;
  }
}

async function stillToCome(
  ctx: ToolContext,
  session: LockedSession,
  { where }: ExistingSession,
  offline: Failure | undefined,
): Promise<ToolResult> {
  await listen(session, ctx.chat?.id, { awaitsTurn: true });
  const { row } = session;
  const standing = row.turnId || row.hold ? standingOf(row) : 'a message waits to be typed';
  const next = ctx.chat
    ? 'This chat will show its reply.'
    : waitsForPerson(row)
      ? 'Tell the person, and wait again once they have answered. list_asks has what it asks.'
      : 'Call this again for its reply.';
  const text = `The ${where} has not finished.${offline ? ` ${offline.message}` : asSentence(standing)} ${next}`;
  return { ok: true, notices: [], sessionId: session.id, pending: true, text };
}

async function lastAnswer(
  { tx, row }: LockedSession,
  { where }: ExistingSession,
  offline: Failure | undefined,
): Promise<ToolResult> {
  const answer = row.lastTurn ? await answerOf(tx, row, row.lastTurn.id) : undefined;
  const standing =
    row.state === 'ended'
      ? `The ${where} ${describeEnd(row)}.`
      : offline
        ? `This may be behind. ${offline.message}`
        : `No turn is under way in ${where}.${asSentence(waitsForPerson(row) ? standingOf(row) : undefined)}`;
  const result = { ok: true, notices: [], sessionId: row.id };
  if (!answer)
    return {
      ...result,
      text: `${standing} It has had no turn${row.launch.follows && row.continuity !== 'briefed' ? ' since it was resumed' : ''}.`,
    };
  return { ...result, answer, summary: standing, text: `${standing} ${describeAnswer(answer)}` };
}

/** The end of a turn is not the end of a run. A chat takes up a run that no other chat shows. */
async function withRun(ctx: ToolContext, session: LockedSession, result: ToolResult): Promise<ToolResult> {
  const run = await activeRun(session);
  if (!run) return result;
  if (ctx.chat && !run.chatId && run.ownerId === ctx.userId) await changeRun(session, run, { chatId: ctx.chat.id });
  const { text, runId } = describeRun(run);
  return { ...result, runId, text: `${text}\n${result.text}`, summary: result.summary && `${text} ${result.summary}` };
}
