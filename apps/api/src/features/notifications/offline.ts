import { sessions } from '@farhand/db';
import { and, eq, inArray } from 'drizzle-orm';
import { type Notification, notifyOwner } from '../../delivery/notify.ts';
import { findAbsences } from '../../fleet/runners/absences.ts';
import { engineInfo } from '../../fleet/runners/engines.ts';
import { attempt } from '../../platform/attempt.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { running } from '../../session/process.ts';
import { withSession } from '../../session/with-session.ts';

/** One notification for each absence that began in an agent's turn. */
export async function notifyOfOfflineMachines(ctx: OrgContext): Promise<void> {
  const absences = await transact(ctx, (tx) => findAbsences(ctx, tx));
  if (absences.length === 0) return;
  const byRunner = new Map(absences.map((absence) => [absence.runner.id, absence]));
  const working = await transact(ctx, (tx) =>
    tx
      .select({ id: sessions.id, engine: sessions.engine, runnerId: sessions.runnerId })
      .from(sessions)
      .where(and(running, eq(sessions.activity, 'working'), inArray(sessions.runnerId, [...byRunner.keys()]))),
  );
  for (const { id, engine, runnerId } of working) {
    const absence = byRunner.get(runnerId);
    if (!absence || !engineInfo(absence.runner, engine).agent) continue;
    const notification: Notification = {
      kind: 'offline',
      key: absence.key,
      title: `${absence.runner.name} went offline mid-turn`,
      body: 'If the machine is asleep, so is the agent. Wake it, and check its connection.',
    };
    await attempt(withSession(ctx, id, (session) => notifyOwner(session, notification)));
  }
}
