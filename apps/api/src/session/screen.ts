import { type SessionRow, screens } from '@farhand/db';
import { Failure, maskSecrets, type Params, type Screen, type ServerMethods, storable } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { attempt } from '../platform/attempt.ts';
import { transact } from '../platform/transaction.ts';
import type { OrgContext } from './context.ts';
import { withRunnersSession } from './with-session.ts';

const ANSWER_DEADLINE_MS = 5000;

export async function saveScreen(
  ctx: OrgContext,
  runnerId: string,
  saved: Params<ServerMethods, 'screen.save'>,
): Promise<void> {
  const screen = { text: storable(maskSecrets(saved.text)), capturedAt: new Date(saved.capturedAt) };
  await withRunnersSession(ctx, runnerId, saved.sessionId, async ({ tx }) => {
    await tx
      .insert(screens)
      .values({ ...screen, sessionId: saved.sessionId })
      .onConflictDoUpdate({ target: screens.sessionId, set: screen });
  });
}

export async function savedScreen(ctx: OrgContext, sessionId: string): Promise<Screen> {
  const [saved] = await transact(ctx, (tx) => tx.select().from(screens).where(eq(screens.sessionId, sessionId)));
  return { text: maskSecrets(saved?.text ?? ''), live: false, capturedAt: saved?.capturedAt.toISOString() ?? null };
}

/** Read from the process now. It is saved too, so that a later offline read is no older than what was shown. */
export async function liveScreen(
  ctx: OrgContext,
  { id: sessionId, runnerId }: SessionRow,
  waitMs: number,
): Promise<Screen | Failure> {
  const answer = await attempt(
    ctx.links.ask(runnerId, 'session.screen', { sessionId, waitMs }, waitMs + ANSWER_DEADLINE_MS),
  );
  if (answer instanceof Failure) return answer;
  const screen = { text: maskSecrets(answer.text), capturedAt: new Date().toISOString() };
  await saveScreen(ctx, runnerId, { ...screen, sessionId });
  return { ...screen, live: true };
}

/** The live screen where there is one to be had, else the saved one. */
export async function currentScreen(ctx: OrgContext, session: SessionRow): Promise<Screen> {
  const screen = session.state === 'live' ? await liveScreen(ctx, session, 0) : undefined;
  return screen && !(screen instanceof Failure) ? screen : savedScreen(ctx, session.id);
}
