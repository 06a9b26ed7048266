import { randomUUID } from 'node:crypto';
import type { SessionRow } from '@farhand/db';
import {
  choicesFor,
  describeMessage,
  didNotEnter,
  Failure,
  PLAN_MODE,
  repoLabel,
  requireChoice,
  type StartSession,
  shortId,
  type ToolInput,
} from '@farhand/protocol';
import { requireDrivable, type VisibleRepo } from '../../fleet/repos/find.ts';
import { requireOnline } from '../../fleet/runners/connectivity.ts';
import { attempt } from '../../platform/attempt.ts';
import { getSession } from '../../session/find.ts';
import { ensureSessionForChat, started } from '../../session/lifecycle/ensure-for-chat.ts';
import { sessionIdFor } from '../../session/lifecycle/start.ts';
import { queueMessage } from '../../session/messages/send.ts';
import { reportsTurns } from '../runs/agents.ts';
import { listen } from './listen.ts';
import { awaitReceipt, earlierMessage, idInUse } from './receipt.ts';
import { afterTap, joinLines } from './tap.ts';
import { nameSession, resolveTarget, sessionLabel } from './target.ts';
import { defineTool, type Tool, type ToolContext } from './tool.ts';

type Wanted = Omit<ToolInput<'start_session'>, 'id'>;

export const startSessionTool: Tool = defineTool('start_session', {
  async run(ctx, { id = randomUUID(), ...wanted }) {
    const sessionId = sessionIdFor(ctx, id);
    const earlier = await attempt(getSession(ctx, sessionId));
    const isRepeat = !(earlier instanceof Failure);
    const prompted = await earlierMessage(ctx, id, wanted.prompt);
    if (prompted ? prompted.sessionId !== sessionId : isRepeat && wanted.prompt) throw idInUse();
    const request = isRepeat ? { repoId: earlier.repoId } : await allowedRequest(ctx, wanted);
    const { repo } = await resolveTarget(ctx, { repo: request.repoId });
    const { prompt: text } = wanted;

    const ensured = await ensureSessionForChat(ctx, repo, undefined, () =>
      started(ctx, repo, request, {
        requestId: id,
        about: text,
        async prepare(session) {
          await listen(session, ctx.chat?.id);
          if (text) await queueMessage(session, ctx, { id, text, origin: ctx.origin, chatId: ctx.chat?.id });
        },
      }),
    );
    if (!ensured.ok) throw ensured.failure;

    const { session, notices } = ensured;
    const where = sessionLabel(repo, session);
    const message = text ? await awaitReceipt(ctx, session.id, id) : undefined;
    const sentence = [
      `Started ${where}${describeSettings(session)}.`,
      message && `Its prompt: ${describeMessage(message)}`,
      isRepeat && 'This call repeats an earlier one, so nothing was started a second time.',
    ];
    const ok = !message || !didNotEnter(message);
    return {
      ok,
      code: ok ? undefined : 'message_returned',
      notices,
      message: message && { id, state: message.state, where },
      ...(await nameSession(ctx, session, sentence.filter(Boolean).join(' '))),
    };
  },
});

function describeSettings({ launch: { worktree, beside, mode, model } }: Pick<SessionRow, 'launch'>): string {
  const settings = [
    beside ? `beside session ${shortId(beside)}` : worktree && `in a worktree on ${worktree.branch}`,
    mode && `in ${mode} mode`,
    model && `with ${model}`,
  ];
  return settings.map((setting) => (setting ? `, ${setting}` : '')).join('');
}

/** A chat's model needs a tap for what would take the person's approvals away: a looser mode, or text for a shell. */
async function allowedRequest(ctx: ToolContext, { repo: name, beside, prompt, ...how }: Wanted): Promise<StartSession> {
  if (ctx.chat?.allowed) return ctx.chat.allowed.shown as StartSession;
  const { repo, choice } = await resolveTarget(ctx, { repo: name, session: beside });
  const request = {
    ...how,
    repoId: repo.id,
    engine: how.engine ?? repo.engine,
    beside: choice?.named ? choice.session.id : undefined,
  };
  const risk = ctx.chat && ctx.origin === 'tool' && riskOf(repo, request, prompt);
  if (!risk) return request;
  await requireOnline(ctx, requireDrivable(ctx, repo).runnerId);
  const place = request.worktree ? ', in a new worktree' : describeSettings({ launch: { beside: request.beside } });
  const where = `a ${request.engine} session in ${repoLabel(repo)}${place}`;
  const text = joinLines([risk, prompt && `\n${prompt}`]);
  return afterTap(ctx, () => ({ action: 'start', where, text, shown: request }));
}

function riskOf(repo: VisibleRepo, { engine = repo.engine, mode }: StartSession, prompt?: string): string | undefined {
  if (prompt && !reportsTurns(repo, engine)) return 'This is typed into it, and may run at once:';
  const { modes, askFirst } = choicesFor(repo.choices, engine);
  const chosen = mode && requireChoice(repo.choices, engine, 'mode', mode);
  if (!chosen || [modes[0], askFirst, PLAN_MODE].includes(chosen)) return undefined;
  return `It starts in ${chosen} mode, in which it asks you less.`;
}
