import { randomUUID } from 'node:crypto';
import type { SessionRow } from '@farhand/db';
import { describeMessage, didNotEnter, shortId } from '@farhand/protocol';
import { isAgent } from '../../fleet/repos/find.ts';
import { attempt } from '../../platform/attempt.ts';
import { transact } from '../../platform/transaction.ts';
import { describeEnd, describeSession } from '../../session/describe.ts';
import { getSession, getSessionToDrive, liveSessionsOf } from '../../session/find.ts';
import { type ChatSession, ensureSessionForChat } from '../../session/lifecycle/ensure-for-chat.ts';
import { sendMessage } from '../../session/messages/send.ts';
import { reportsTurns } from '../runs/agents.ts';
import { requireNoRun } from '../runs/start.ts';
import { listen } from './listen.ts';
import { awaitReceipt, earlierMessage } from './receipt.ts';
import { afterTap } from './tap.ts';
import { nameSession, resolveTarget, sessionLabel, type Target } from './target.ts';
import { defineTool, refusal, type Tool, type ToolContext } from './tool.ts';

export const sendToCli: Tool = defineTool('send_to_cli', {
  async run(ctx, { text, id = randomUUID(), ...named }) {
    const target = await resolveTarget(ctx, named);
    const { repo, choice } = target;
    const repeat = await sessionOfRepeat(ctx, id, text);
    const ensured = repeat ?? (await ensureSessionForChat(ctx, repo, choice));
    if (!ensured.ok) {
      const { code, message } = ensured.failure;
      const how = ctx.chat && code === 'ambiguous' ? ' Choose with `/use SESSION`.' : '';
      return refusal({ code, message: `${message}${how} Nothing was sent.` });
    }

    const { session, notices } = ensured;
    await getSessionToDrive(ctx, session.id);
    const reason = !repeat && (await whyShellIsUnsafe(ctx, target, session));
    if (reason) return refusal({ code: 'ambiguous', message: `${reason} Nothing was sent.` }, notices);

    // An agent that we follow has approvals of its own. Any other program may run the text at once.
    const where = sessionLabel(repo, session);
    const needsTap = !repeat && !reportsTurns(repo, session.engine);
    if (needsTap && ctx.origin === 'tool' && !ctx.chat?.shellAllowed) {
      const proposal = { action: 'type', sessionId: session.id, where, text, shown: null } as const;
      const waits = await attempt(afterTap(ctx, () => proposal));
      if (waits) return { ...refusal(waits, notices), sessionId: session.id };
    }

    await sendMessage(ctx, session.id, { id, text, origin: ctx.origin, chatId: ctx.chat?.id }, async (locked) => {
      await requireNoRun(locked);
      await listen(locked, ctx.chat?.id);
    });
    const message = await awaitReceipt(ctx, session.id, id);
    const ok = !didNotEnter(message);
    const once = repeat ? ' This call repeats an earlier one, so nothing was sent a second time.' : '';
    return {
      ok,
      code: ok ? undefined : 'message_returned',
      notices,
      message: { id, state: message.state, where },
      ...(await nameSession(ctx, session, describeMessage(message, where) + once)),
    };
  },
});

/** A repeated call reports on the first one, and must not open a session to do so. */
async function sessionOfRepeat(ctx: ToolContext, id: string, text: string): Promise<ChatSession | undefined> {
  const earlier = await earlierMessage(ctx, id, text);
  return earlier && { ok: true, session: await getSession(ctx, earlier.sessionId), opened: false, notices: [] };
}

/** A shell runs whatever it gets, so one that nobody chose gets no text that may have been meant for an agent. */
async function whyShellIsUnsafe(
  ctx: ToolContext,
  { repo, choice }: Target,
  session: SessionRow,
): Promise<string | undefined> {
  if (isAgent(repo, session.engine) || choice?.session.id === session.id) return undefined;
  const live = await transact(ctx, (tx) => liveSessionsOf(tx, repo.id, ctx));
  const which = `Say which session you mean${ctx.chat ? ', with `/use SESSION`' : ''}`;
  const candidates = `${which}: ${live.map(describeSession).join(', ')}.`;
  if (live.some(({ engine }) => isAgent(repo, engine)))
    return `${repo.name} has an agent as well as a ${session.engine}, which would run the text. ${candidates}`;
  if (!choice || !isAgent(repo, choice.session.engine)) return undefined;
  const gone = `This chat's ${choice.session.engine} session ${shortId(choice.session.id)} ${describeEnd(choice.session)}`;
  return `${gone}, and a ${session.engine} would run the text. ${candidates}`;
}
