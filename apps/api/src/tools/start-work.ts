import { randomUUID } from 'node:crypto';
import { runs } from '@farhand/db';
import {
  DEFAULT_RUN_MINUTES,
  DEFAULT_RUN_STEPS,
  type EngineInfo,
  EngineName,
  Failure,
  Id,
  MAX_RUN_STEPS,
  MessageText,
  type StartSession,
  WorktreeRequest,
} from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { z } from 'zod';
import { transact } from '../platform/context.ts';
import { type PlacedRepo, requireDrivable } from '../repos/find.ts';
import { requireOnline } from '../runners/connectivity.ts';
import { findRuns } from '../runs/control.ts';
import { startRun } from '../runs/start.ts';
import { type ChatSession, ensureSessionForChat } from '../sessions/ensure-for-chat.ts';
import { getSession, getSessionToDrive, liveSessionsOf } from '../sessions/find.ts';
import { openingNotices } from '../sessions/notices.ts';
import { planSuccession } from '../sessions/predecessor.ts';
import { startSession } from '../sessions/start.ts';
import { describeRun } from './check-work.ts';
import { nameSession, resolveTarget, sessionLabel, type Target, TargetArguments } from './target.ts';
import { defineTool, type Tool, type ToolContext } from './tool.ts';

export const startWork: Tool = defineTool({
  name: 'start_work',
  description:
    "Hands an objective to a repo's agent and keeps it at it until the repo's check passes. It returns at once, and the run goes on by itself.",
  input: TargetArguments.extend({
    objective: MessageText,
    engine: EngineName.optional().describe("The agent to use, if not the one that the repo's session has."),
    worktree: WorktreeRequest.optional(),
    maxSteps: z.int().min(1).max(MAX_RUN_STEPS).default(DEFAULT_RUN_STEPS),
    maxMinutes: z
      .number()
      .positive()
      .max(24 * 60)
      .default(DEFAULT_RUN_MINUTES),
    id: Id.optional().describe('A UUID. A call repeated with the same one starts one run.'),
  }),
  async run(ctx, { repo, session, engine, worktree, id = randomUUID(), ...request }) {
    const [earlier] = await findRuns(ctx, eq(runs.id, id));
    if (earlier) return describeRun(earlier);

    const target = await resolveTarget(ctx, { repo, session });
    const { session: agent, notices } = worktree
      ? await openInWorktree(ctx, target, { engine, worktree }, request.objective)
      : await ensureAgent(ctx, target, engine);
    await startRun(ctx, agent.id, { ...request, id, chatId: ctx.chat?.id });
    const sentence = `Started run ${id} in ${sessionLabel(target.repo, agent)}, with up to ${request.maxSteps} steps.`;
    return { ok: true, notices, runId: id, ...(await nameSession(ctx, agent, sentence)) };
  },
});

/** A run must be able to tell when a turn has ended. */
function enginesForRuns({ runner }: PlacedRepo): EngineInfo[] {
  return runner.engines.filter(({ agent, supports }) => agent && supports?.activity && supports.timeline);
}

function suitsRuns(repo: PlacedRepo, engine: string): boolean {
  return enginesForRuns(repo).some(({ name }) => name === engine);
}

function requireAgent(repo: PlacedRepo, engine: string): void {
  if (suitsRuns(repo, engine)) return;
  const names = enginesForRuns(repo)
    .filter(({ installed }) => installed)
    .map(({ name }) => name);
  const remedy =
    names.length > 0 ? `Name an engine: ${names.join(', ')}.` : `Install Claude Code or Codex on ${repo.runner.name}.`;
  throw new Failure(
    'unsupported_engine',
    `A run needs an agent that reports its turns, and never types into ${engine}. ${remedy}`,
  );
}

async function opened(ctx: ToolContext, repo: PlacedRepo, id: string): Promise<ChatSession> {
  const active = { ok: true, session: await getSession(ctx, id), opened: true } as const;
  return { ...active, notices: await openingNotices(ctx, repo, active) };
}

async function openInWorktree(
  ctx: ToolContext,
  { repo, choice }: Target,
  { engine = repo.engine, worktree }: Pick<StartSession, 'engine' | 'worktree'>,
  objective: string,
): Promise<ChatSession> {
  if (choice?.named)
    throw new Failure('invalid_request', 'A new worktree gets a new session. Leave out one of the two.');
  await requireOnline(ctx, repo.runnerId);
  requireAgent(requireDrivable(ctx, repo), engine);
  return opened(ctx, repo, await startSession(ctx, { repoId: repo.id, engine, worktree }, objective));
}

/** Judges the engine before it opens anything, so that a refusal leaves no shell behind. */
async function ensureAgent(
  ctx: ToolContext,
  { repo, choice }: Target,
  wanted: string | undefined,
): Promise<ChatSession> {
  await requireOnline(ctx, repo.runnerId);
  const [live, next] = await transact(
    ctx,
    async (tx) => [await liveSessionsOf(tx, repo.id, ctx), await planSuccession(tx, repo)] as const,
  );
  const chosen = choice && (choice.named || choice.session.state !== 'ended') ? choice.session : undefined;
  const current = chosen ?? live.find(({ isPrimary }) => isPrimary) ?? live.find(({ launch }) => !launch.worktree);
  if (current) await getSessionToDrive(ctx, current.id);
  else requireDrivable(ctx, repo);
  const engine =
    (choice?.named ? undefined : wanted) ??
    current?.engine ??
    (suitsRuns(repo, next.engine) ? next.engine : repo.engine);
  requireAgent(repo, engine);

  if (current && current.engine !== engine)
    return opened(ctx, repo, await startSession(ctx, { repoId: repo.id, engine }));
  const ensured = await ensureSessionForChat(ctx, repo, choice, engine);
  if (!ensured.ok) throw ensured.failure;
  requireAgent(repo, ensured.session.engine);
  return ensured;
}
