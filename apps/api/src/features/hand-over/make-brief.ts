import { createHash } from 'node:crypto';
import type { SessionRow } from '@farhand/db';
import { type Brief, Failure, maskAll, PLAN_MODE } from '@farhand/protocol';
import { findEngine } from '../../fleet/runners/engines.ts';
import { attempt } from '../../platform/attempt.ts';
import { transact } from '../../platform/transaction.ts';
import type { MemberContext } from '../../session/context.ts';
import { currentScreen } from '../../session/screen.ts';
import { readChanges } from '../review/changes.ts';
import { readTodos } from '../todos/read.ts';
import { type BriefFacts, wordBrief } from './brief-text.ts';
import { readSaid, readUnsent, type Stretch, stretchesOf } from './read-work.ts';

async function latestTodos(ctx: MemberContext, stretches: Stretch[]): Promise<BriefFacts['todos']> {
  // After a fork, the original's list is of other work.
  const forkedAt = stretches.findIndex(({ until }) => until);
  for (const { session } of forkedAt < 0 ? stretches : stretches.slice(0, forkedAt)) {
    const { items } = await readTodos(ctx, session.id, {});
    if (items.length > 0) return items;
  }
  return [];
}

/** From what the member may see of the session and of those before it. It needs no machine, except for the changes. */
export async function makeBrief(ctx: MemberContext, session: SessionRow): Promise<Brief> {
  const { id, runnerId, branch, cwd, turnId } = session;
  const { engine, stretches, said, unsent } = await transact(ctx, async (tx) => {
    const stretches = await stretchesOf(tx, ctx, session);
    const engine = await findEngine(tx, runnerId, session.engine);
    return { engine, stretches, said: await readSaid(tx, stretches), unsent: await readUnsent(tx, id) };
  });
  const hasNoRecord = !engine.supports.timeline && !session.lastTurn && !turnId;
  const [todos, diff, screen] = await Promise.all([
    latestTodos(ctx, stretches),
    attempt(readChanges(ctx, id, { context: 0 })),
    hasNoRecord ? currentScreen(ctx, session) : undefined,
  ]);
  const changes =
    diff instanceof Failure ? undefined : { ...diff, files: diff.files.map((file) => ({ ...file, patch: '' })) };
  const lastTurn = stretches.find((stretch) => !stretch.until && stretch.session.lastTurn)?.session.lastTurn;
  const wasPlanning = (session.readings.mode ?? session.launch.mode) === PLAN_MODE;
  // Each text is masked before it is cut, since half of a secret is not recognised.
  const text = wordBrief(
    maskAll({
      ...said,
      engineLabel: engine.label,
      cwd,
      branch: changes ? changes.branch : branch,
      changes,
      unsent,
      todos,
      wasPlanning,
      lastTurn: turnId ? 'unfinished' : lastTurn,
      screen: screen?.text,
    }),
  );
  // The agent's own words are left out, or a brief would always be out of date in the middle of a turn.
  const told = JSON.stringify([said.requests, unsent, said.decisions, wasPlanning]);
  return { text, mark: createHash('sha256').update(told).digest('base64url') };
}
