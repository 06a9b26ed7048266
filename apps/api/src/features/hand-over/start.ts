import { randomUUID } from 'node:crypto';
import { type SessionRow, sessions } from '@farhand/db';
import {
  addedToBrief,
  choicesFor,
  describeSuccession,
  Failure,
  GO_ON_PROMPT,
  type HandOver,
  isInTurn,
  maskSecrets,
  modeAfterHandOver,
  outlivesHandOver,
  requireChoice,
  shortId,
} from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import type { VisibleRepo } from '../../fleet/repos/find.ts';
import { engineInfo } from '../../fleet/runners/engines.ts';
import { attempt } from '../../platform/attempt.ts';
import { personOf } from '../../platform/member.ts';
import { type Tx, transact } from '../../platform/transaction.ts';
import { titleOf } from '../../platform/wording.ts';
import { noteUse } from '../../session/activity.ts';
import type { MemberContext } from '../../session/context.ts';
import { drivableSession, findAccess, getSessionToDrive } from '../../session/find.ts';
import { insertSession, lockRepo } from '../../session/lifecycle/launch.ts';
import { repoToReopen, sameWorktree } from '../../session/lifecycle/predecessor.ts';
import { copyShares } from '../../session/lifecycle/resume.ts';
import { launchRequested, sessionIdFor } from '../../session/lifecycle/start.ts';
import { queueMessage } from '../../session/messages/send.ts';
import { finishHandOver } from './finish.ts';
import { makeBrief } from './make-brief.ts';

function requireAgent({ runner }: VisibleRepo, name: string): void {
  const agents = runner.engines.filter(({ agent, installed }) => agent && installed).map((each) => each.name);
  if (agents.includes(name)) return;
  const remedy = agents.length > 0 ? `Use one of: ${agents.join(', ')}.` : 'Install one there.';
  throw new Failure('unsupported_engine', `${runner.name} has no agent named "${name}" to read a brief. ${remedy}`);
}

async function requireFree(
  tx: Tx,
  before: SessionRow,
  { runner }: VisibleRepo,
  { interrupt }: HandOver,
): Promise<void> {
  const { successorId, state, pendingHandOver, turnId } = before;
  if (successorId && (await tx.$count(sessions, eq(sessions.id, successorId))) > 0)
    throw new Failure('conflict', `That session was ${describeSuccession(before, successorId)}. Hand that one over.`);
  if (state === 'starting' || pendingHandOver)
    throw new Failure('conflict', 'That session is still starting. Wait for it, or stop it first.');
  if (!turnId || !isInTurn(before) || interrupt || outlivesHandOver(before, runner.engines)) return;
  throw new Failure(
    'conflict',
    `${engineInfo(runner, before.engine).label} is in the middle of a turn, and a hand-over would stop it. Wait for the turn to end, or say that it may be cut short, with \`interrupt\` (\`--interrupt\`).`,
  );
}

/** The session that this request has started already, if it has. */
async function findEarlier(tx: Tx, ctx: MemberContext, id: string, engine: string): Promise<SessionRow | undefined> {
  const earlier = (await findAccess(tx, ctx, id))?.session;
  if (!earlier || earlier.engine === engine) return earlier;
  throw new Failure('conflict', `That id was used to hand over to ${earlier.engine}. Make a new one.`);
}

async function insertNext(
  ctx: MemberContext,
  repo: VisibleRepo,
  shown: SessionRow,
  id: string,
  request: HandOver,
): Promise<SessionRow> {
  const { engine, prompt, basis } = request;
  requireAgent(repo, engine);
  const model = request.model && requireChoice(repo.choices, engine, 'model', request.model);
  const mode = request.mode
    ? requireChoice(repo.choices, engine, 'mode', request.mode)
    : modeAfterHandOver(shown.readings.mode ?? shown.launch.mode, choicesFor(repo.choices, engine));
  const made = await makeBrief(ctx, shown);
  const brief = maskSecrets(request.brief ?? made.text);
  const added = addedToBrief(maskSecrets((basis ?? made).text), brief);

  return transact(ctx, async (tx) => {
    const locked = await lockRepo(tx, repo);
    const meanwhile = await findEarlier(tx, ctx, id, engine);
    if (meanwhile) return meanwhile;
    const before = await drivableSession(tx, ctx, shown.id);
    await requireFree(tx, before, repo, request);
    if (basis && basis.mark !== made.mark)
      throw new Failure('conflict', 'The session has moved on since this brief was made. Read the new one first.');
    const replaces = !outlivesHandOver(before, repo.runner.engines);
    const { label, agent } = engineInfo(repo.runner, before.engine);
    const { beside } = before.launch;
    const wanted = {
      id,
      engine,
      launch: {
        follows: before.id,
        worktree: sameWorktree(before),
        beside,
        model,
        mode,
        brief,
        addedToBrief: added || undefined,
      },
      isPrimary: false,
      title: (agent && before.title) || (prompt ? titleOf(maskSecrets(prompt)) : (before.title ?? `From ${label}`)),
      pendingHandOver: personOf(ctx),
      replaces,
      ...(replaces && { name: before.name, pinned: before.pinned }),
    };
    return insertSession(ctx, locked, wanted, async (session) => {
      if (replaces) await copyShares(tx, before.id, id);
      await queueMessage(session, ctx, { id: randomUUID(), text: prompt ?? GO_ON_PROMPT, origin: 'person' });
      await noteUse(session, ctx.userId);
    });
  });
}

/**
 * Starts another agent in a session's workspace from a brief, and returns the new session's id. The old agent is
 * stopped only once the new one has launched, and the new one is told nothing until then.
 */
export async function handOver(ctx: MemberContext, sessionId: string, request: HandOver): Promise<string> {
  const before = await getSessionToDrive(ctx, sessionId);
  const repo = await repoToReopen(ctx, before);
  const id = sessionIdFor(ctx, `${sessionId} ${request.id ?? randomUUID()}`);
  const earlier = await transact(ctx, (tx) => findEarlier(tx, ctx, id, request.engine));
  const next = earlier ?? (await insertNext(ctx, repo, before, id, request));
  if (next.endReason === 'launch_failed') throw new Failure('launch_failed', next.endDetail ?? 'It did not start.');
  if (next.state === 'starting') await launchRequested(ctx, next, repo);

  const failure = await attempt(finishHandOver(ctx, id));
  if (!(failure instanceof Failure)) return id;
  const waits = `Session ${shortId(id)} has started, and gets its brief once the agent before it has stopped.`;
  throw new Failure(failure.code, `${failure.message} ${waits}`, { cause: failure });
}
