import { type RunRow, runs, sessions } from '@farhand/db';
import { Failure, type ToolInput, type ToolResult } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { resolveRepo } from '../../fleet/repos/find.ts';
import { findRuns, getRun, stopRun } from '../runs/control.ts';
import { resolveSession } from './target.ts';
import { defineTool, type Tool, type ToolContext } from './tool.ts';

export function describeRun({ id, sessionId, title, state, steps, maxSteps, reason }: RunRow): ToolResult {
  const text = `Run ${id}, "${title}", is ${state}, at step ${steps} of ${maxSteps}. ${reason}`;
  return { ok: true, notices: [], runId: id, sessionId, text };
}

async function resolveRun(ctx: ToolContext, { runId, repo, session }: ToolInput<'check_work'>): Promise<RunRow> {
  if (runId) return getRun(ctx, runId);
  const inSession = session ? eq(runs.sessionId, (await resolveSession(ctx, session)).id) : undefined;
  const repoId = repo ? (await resolveRepo(ctx, repo)).id : ctx.chat?.repoId;
  const inRepo = repoId ? eq(sessions.repoId, repoId) : undefined;
  const found = await findRuns(ctx, inSession ?? inRepo);
  const active = found.filter(({ state }) => state === 'running' || state === 'waiting');
  if (active.length > 1) {
    throw new Failure(
      'ambiguous',
      `Say which run you mean: ${active.map(({ id, title }) => `${id} ("${title}")`).join(', ')}.`,
    );
  }
  const run = active[0] ?? found[0];
  if (!run)
    throw new Failure(
      'not_found',
      `There has been no run yet${inSession ? ' in that session' : inRepo ? ' in this repo' : ''}.`,
    );
  return run;
}

export const checkWork: Tool = defineTool('check_work', {
  keepsChat: true,
  run: async (ctx, input) => describeRun(await resolveRun(ctx, input)),
});

export const stopWork: Tool = defineTool('stop_work', {
  keepsChat: true,
  run: async (ctx, input) => describeRun(await stopRun(ctx, await resolveRun(ctx, input))),
});
