import { type AskRow, type RunRow, repos, runners } from '@farhand/db';
import type { NewEvent, WebhookEvent } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { seesSession } from '../../delivery/webhook/visible.ts';
import { consoleUrl } from '../../platform/context.ts';
import type { LockedSession } from '../../session/context.ts';
import type { EndEvent } from '../../session/facts.ts';
import { findTurn } from '../../session/turns/read.ts';
import { type Occurrence, publish, subscribedTo, WEBHOOK_OWNER } from './publish.ts';

/** `describe` runs only if some webhook is to be told. */
async function publishOf(
  { ctx, tx, id, row }: LockedSession,
  events: WebhookEvent[],
  describe: () => Occurrence[] | Promise<Occurrence[]>,
): Promise<void> {
  const webhooks = await subscribedTo(tx, events, seesSession(WEBHOOK_OWNER, id));
  if (webhooks.length === 0) return;
  const [place] = await tx
    .select({ repoId: repos.id, repoName: repos.name, runnerId: runners.id, runnerName: runners.name })
    .from(repos)
    .innerJoin(runners, eq(runners.id, repos.runnerId))
    .where(eq(repos.id, row.repoId));
  const url = consoleUrl(ctx, `sessions/${id}`);
  const about = { sessionId: id, sessionTitle: row.name ?? row.title, engine: row.engine, ...place, url };
  const occurrences = (await describe()).map((one) => ({ ...one, data: { ...about, ...one.data } }));
  await publish(ctx, tx, webhooks, occurrences);
}

async function describeTurns({ tx, id }: LockedSession, turnIds: string[]): Promise<Occurrence[]> {
  const turns = await Promise.all(turnIds.map((turnId) => findTurn(tx, id, turnId)));
  return turns.flatMap((turn) => {
    if (!turn?.endedAt) return [];
    const { id: turnId, outcome, error, messageId, prompt, reply, endedAt } = turn;
    const data = { turnId, outcome, error, messageId, prompt, reply };
    return { type: 'turn.ended', key: `${id}:${turnId}`, at: new Date(endedAt), data };
  });
}

/** Every turn of the batch, where the `turnEnded` fact is only for one that nothing has followed. History has no turns. */
export async function publishTurns(session: LockedSession, events: NewEvent[]): Promise<void> {
  const turnIds = events.flatMap(({ type, data }) => (type === 'turn.ended' ? data.turnId : []));
  if (turnIds.length > 0) await publishOf(session, ['turn.ended'], () => describeTurns(session, turnIds));
}

export function publishAsk(session: LockedSession, ask: AskRow): Promise<void> {
  const { id: askId, kind, title, number, createdAt } = ask;
  const data = {
    askId,
    kind,
    title,
    number,
    url: consoleUrl(session.ctx, `inbox?ask=${askId}`),
  };
  return publishOf(session, ['ask.opened'], () => [{ type: 'ask.opened', key: askId, at: createdAt, data }]);
}

export function publishRunEnd(session: LockedSession, run: RunRow): Promise<void> {
  const { id: runId, state, title, reason, steps, verified } = run;
  const data = { runId, state, title, reason, steps, verified };
  return publishOf(session, ['run.ended'], () => [{ type: 'run.ended', key: runId, at: new Date(), data }]);
}

export function publishEnd(session: LockedSession, { at, data }: EndEvent, cutTurnId: string | null): Promise<void> {
  const { reason, exitCode = null, detail = null } = data;
  return publishOf(session, ['turn.ended', 'session.ended'], async () => [
    ...(await describeTurns(session, cutTurnId ? [cutTurnId] : [])),
    { type: 'session.ended', key: session.id, at: new Date(at), data: { reason, exitCode, detail } },
  ]);
}
