import type { SessionRow } from '@farhand/db';
import { Failure, type Notice, type Screen, type ToolResult } from '@farhand/protocol';
import type { VisibleRepo } from '../../fleet/repos/find.ts';
import { engineInfo } from '../../fleet/runners/engines.ts';
import { formatTime } from '../../platform/wording.ts';
import { touchSession } from '../../session/activity.ts';
import { getSession } from '../../session/find.ts';
import { ensureSessionForChat } from '../../session/lifecycle/ensure-for-chat.ts';
import { liveScreen, savedScreen } from '../../session/screen.ts';
import { asSentence, failureOf, standingOf } from './standing.ts';
import { nameSession, resolveTarget, sessionLabel } from './target.ts';
import { defineTool, type Tool, type ToolContext } from './tool.ts';

/** A process this young may not have drawn anything yet, so a read waits longer for it. */
const YOUNG_SESSION_MS = 10_000;
const FIRST_SCREEN_WAIT_MS = 5000;
/** Lets a command that was just sent finish printing. A screen that never rests is read when this ends. */
const SETTLE_WAIT_MS = 1500;

export const readTerminal: Tool = defineTool('read_terminal', {
  async run(ctx, input) {
    const { repo, choice } = await resolveTarget(ctx, input);
    const ensured = await ensureSessionForChat(ctx, repo, choice);
    if (!ensured.ok) return offerSaved(ctx, repo, ensured.failure, ensured.session, []);

    const { session, notices } = ensured;
    await touchSession(ctx, session.id);
    const isYoung = ensured.opened || Date.now() - session.createdAt.getTime() < YOUNG_SESSION_MS;
    const screen = await liveScreen(ctx, session, isYoung ? FIRST_SCREEN_WAIT_MS : SETTLE_WAIT_MS);
    if (screen instanceof Failure) return offerSaved(ctx, repo, screen, session, notices);

    const label = sessionLabel(repo, session);
    const what = hasTerminal(repo, session)
      ? `The screen of ${label}`
      : `The end of the conversation in ${label}, which has no terminal`;
    const summary = `${what}.${asSentence(standingOf(await getSession(ctx, session.id)))}`;
    return { ok: true, notices, ...(await withScreen(ctx, repo, session, summary, screen)) };
  },
});

function hasTerminal({ runner }: VisibleRepo, { engine }: SessionRow): boolean {
  return engineInfo(runner, engine).supports.terminal;
}

async function offerSaved(
  ctx: ToolContext,
  repo: VisibleRepo,
  { code, message }: Failure,
  session: SessionRow | undefined,
  notices: Notice[],
): Promise<ToolResult> {
  const refusal = { ok: false, code, notices, live: false };
  const screen = session && (await savedScreen(ctx, session.id));
  if (!session || !screen?.capturedAt) return { ...refusal, text: message, sessionId: session?.id };
  const what = hasTerminal(repo, session) ? 'screen' : 'copy of the conversation';
  const age = `Below is an old ${what}, not live: ${sessionLabel(repo, session)}, last saved at ${formatTime(new Date(screen.capturedAt))}.${asSentence(failureOf(session))}`;
  return { ...refusal, ...(await withScreen(ctx, repo, session, `${message}\n${age}`, screen)) };
}

async function withScreen(
  ctx: ToolContext,
  repo: VisibleRepo,
  session: SessionRow,
  sentence: string,
  { text, live, capturedAt }: Screen,
): Promise<Omit<ToolResult, 'ok' | 'notices'>> {
  const named = await nameSession(ctx, session, sentence);
  const screen = capturedAt
    ? { text, capturedAt, ...(!hasTerminal(repo, session) && { isConversation: true }) }
    : undefined;
  return { ...named, summary: named.text, text: `${named.text}\n\n${text}`, live, screen };
}
