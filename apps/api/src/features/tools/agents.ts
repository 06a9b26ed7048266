import type { SessionRow } from '@farhand/db';
import { Failure, type StartSession } from '@farhand/protocol';
import { requireDrivable, type VisibleRepo } from '../../fleet/repos/find.ts';
import { requireOnline } from '../../fleet/runners/connectivity.ts';
import { transact } from '../../platform/transaction.ts';
import { describeSession } from '../../session/describe.ts';
import { getSessionToDrive, liveSessionsOf } from '../../session/find.ts';
import { ensureActiveSession } from '../../session/lifecycle/ensure-active.ts';
import {
  type ChatSession,
  ensureSessionForChat,
  resumesInPlace,
  started,
} from '../../session/lifecycle/ensure-for-chat.ts';
import { planSuccession } from '../../session/lifecycle/predecessor.ts';
import type { StartOptions } from '../../session/lifecycle/start.ts';
import { installedAgents, reportsTurns, requireAgent } from '../runs/agents.ts';
import type { Target } from './target.ts';
import type { ToolContext } from './tool.ts';

/** Judged before anything is opened, so that a refusal leaves no shell behind. */
async function engineToOpen(ctx: ToolContext, repo: VisibleRepo, wanted: string | undefined): Promise<string> {
  requireDrivable(ctx, repo);
  const usual = [(await transact(ctx, (tx) => planSuccession(tx, repo))).engine, repo.engine, ...installedAgents(repo)];
  const engine = wanted ?? usual.find((name) => reportsTurns(repo, name)) ?? repo.engine;
  requireAgent(repo, engine);
  return engine;
}

async function open(
  ctx: ToolContext,
  repo: VisibleRepo,
  how: StartSession,
  options?: StartOptions,
): Promise<ChatSession> {
  const ensured = await ensureSessionForChat(ctx, repo, undefined, () => started(ctx, repo, how, options));
  if (!ensured.ok) throw ensured.failure;
  return ensured;
}

export async function openAgentInWorktree(
  ctx: ToolContext,
  { repo, choice }: Target,
  { engine, worktree }: Pick<StartSession, 'engine' | 'worktree'>,
  options: StartOptions,
): Promise<ChatSession> {
  if (choice?.named)
    throw new Failure('invalid_request', 'A new worktree gets a new session. Leave out one of the two.');
  await requireOnline(ctx, repo.runnerId);
  const own = reportsTurns(repo, repo.engine) ? repo.engine : undefined;
  return open(ctx, repo, { engine: await engineToOpen(ctx, repo, engine ?? own), worktree }, options);
}

/** The session that was named; else the chat's, the primary or the only one in the repo's folder, if it is an agent. */
function pickAgent({ repo, choice }: Target, live: SessionRow[], wanted: string | undefined): SessionRow | undefined {
  if (choice?.named) return choice.session;
  const reopens =
    choice?.session.state === 'ended' && (resumesInPlace(choice.session) || choice.session.launch.worktree)
      ? [choice.session]
      : [];
  const agents = [...live, ...reopens].filter(
    ({ engine }) => reportsTurns(repo, engine) && engine === (wanted ?? engine),
  );
  const preferred = agents.find(({ id }) => id === choice?.session.id) ?? agents.find(({ isPrimary }) => isPrimary);
  const inFolder = agents.filter(({ launch, state }) => !launch.worktree && state !== 'ended');
  if (preferred || inFolder.length <= 1) return preferred ?? inFolder[0];
  const candidates = inFolder.map(describeSession).join(', ');
  throw new Failure('ambiguous', `${repo.name} has several agents. Say which you mean: ${candidates}.`);
}

/** Picks an agent or opens one, whatever the repo's primary is. */
export async function ensureAgent(ctx: ToolContext, target: Target, wanted: string | undefined): Promise<ChatSession> {
  const { repo, choice } = target;
  await requireOnline(ctx, repo.runnerId);
  const all = await transact(ctx, (tx) => liveSessionsOf(tx, repo.id, ctx));
  const live = all.filter(({ launch }) => !launch.unattended);
  const picked = pickAgent(target, live, wanted);
  if (picked) requireAgent(repo, (await getSessionToDrive(ctx, picked.id)).engine);
  const engine = picked?.engine ?? (await engineToOpen(ctx, repo, wanted));

  if (picked || live.every(({ launch }) => launch.worktree)) {
    const ensured = await ensureSessionForChat(
      ctx,
      repo,
      picked && { session: picked, named: !!choice?.named },
      picked?.state === 'ended' ? undefined : () => ensureActiveSession(ctx, repo, engine),
    );
    if (!ensured.ok) throw ensured.failure;
    if (ensured.session.engine === engine) return ensured;
  }
  return open(ctx, repo, { engine });
}
