import { webhooks } from '@farhand/db';
import { and, lte } from 'drizzle-orm';
import { seesRunner } from '../../delivery/webhook/visible.ts';
import { findAbsences } from '../../fleet/runners/absences.ts';
import { transact } from '../../platform/transaction.ts';
import type { OrgContext } from '../../session/context.ts';
import { publish, subscribedTo, WEBHOOK_OWNER } from './publish.ts';

/** Once for each absence. A new webhook is not told of those from before it. */
export function publishAbsences(ctx: OrgContext): Promise<void> {
  return transact(ctx, async (tx) => {
    if ((await subscribedTo(tx, ['runner.offline'])).length === 0) return;
    for (const { runner, key, noticeableAt: at } of await findAbsences(ctx, tx)) {
      const concerned = and(seesRunner(WEBHOOK_OWNER, runner.id), lte(webhooks.createdAt, at));
      const data = { runnerId: runner.id, runnerName: runner.name, lastSeenAt: runner.lastSeenAt?.toISOString() };
      const to = await subscribedTo(tx, ['runner.offline'], concerned);
      await publish(ctx, tx, to, [{ type: 'runner.offline', key, at, data }]);
    }
  });
}
