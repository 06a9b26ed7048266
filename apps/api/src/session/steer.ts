import { Failure, requireChoice, type SessionChanges } from '@farhand/protocol';
import { choicesOf, repoPathOf } from '../fleet/repos/find.ts';
import { findEngine } from '../fleet/runners/engines.ts';
import { audit } from '../identity/audit.ts';
import { transact } from '../platform/transaction.ts';
import { noteUse } from './activity.ts';
import type { MemberContext } from './context.ts';
import { getSessionToDrive } from './find.ts';
import { requireReachable } from './process.ts';
import { withSession } from './with-session.ts';

/** Past the runner's own waits for an engine to act on a few keys. */
export const KEYS_DEADLINE_MS = 60_000;

export async function interruptSession(ctx: MemberContext, sessionId: string): Promise<void> {
  const row = await getSessionToDrive(ctx, sessionId);
  await requireReachable(ctx, row, ', so there is nothing to interrupt.');
  await withSession(ctx, sessionId, async (session) => {
    await session.announce('personTookOver', 'someone interrupted the agent');
    await noteUse(session, ctx.userId);
    await audit(session.tx, ctx, 'session.interrupted', sessionId);
  });
  await ctx.links.ask(row.runnerId, 'session.interrupt', { sessionId }, KEYS_DEADLINE_MS);
}

/** It returns once the session's readings show what the engine confirmed. */
export async function steerSession(
  ctx: MemberContext,
  sessionId: string,
  asked: Pick<SessionChanges, 'model' | 'mode'>,
): Promise<void> {
  const row = await getSessionToDrive(ctx, sessionId);
  const { runnerId, repoId, engine } = row;
  await requireReachable(ctx, row, '. Resume it first.');
  const [{ label, supports }, choices, repoPath] = await transact(ctx, (tx) =>
    Promise.all([findEngine(tx, runnerId, engine), choicesOf(tx, repoId), repoPathOf(tx, repoId)]),
  );
  const wanted: typeof asked = {};
  for (const [kind, isSupported] of [
    ['model', supports.changeModel],
    ['mode', supports.changeMode],
  ] as const) {
    const name = asked[kind];
    if (!name) continue;
    const remedy = supports.terminal ? 'Use its terminal.' : 'The agent does not offer that.';
    if (!isSupported)
      throw new Failure('unsupported_engine', `Farhand cannot change the ${kind} of ${label}. ${remedy}`);
    wanted[kind] = requireChoice(choices, engine, kind, name);
  }
  await ctx.links.ask(runnerId, 'session.steer', { sessionId, repoPath, ...wanted }, KEYS_DEADLINE_MS);
  await withSession(ctx, sessionId, async (session) => {
    // An engine may report a model under another name than the one that chose it, and a resume needs that one.
    await session.update({ launch: { ...session.row.launch, ...wanted } });
    const changes = Object.entries(wanted).map(([kind, name]) => `the ${kind} to ${name}`);
    const text = `${ctx.name} changed ${changes.join(' and ')}`;
    await session.append({ type: 'notice', data: { code: 'setting_changed', text } });
    await noteUse(session, ctx.userId);
    await audit(session.tx, ctx, 'session.steered', sessionId, { to: Object.values(wanted).join(', ') });
  });
}
