import { Failure, type Handlers, type ServerMethods } from '@farhand/protocol';
import pLimit from 'p-limit';
import { type OrgContext, transact } from '../platform/context.ts';
import { syncInventory } from '../repos/sync-inventory.ts';
import { recordEvents } from '../sessions/record-events.ts';
import { readyPlainEvents } from '../sessions/record-plain.ts';
import { recordStatus } from '../sessions/record-status.ts';
import { replyToCall } from '../tasks/reply.ts';
import { saveScreen } from '../terminal/screen.ts';
import { greet } from './greet.ts';
import type { Link } from './link.ts';

/** What a runner reports over its link. */
export function reportHandlers(ctx: OrgContext, link: Link): Handlers<ServerMethods> {
  // One at a time: a later report must not commit before an earlier one, and one busy runner then
  // holds a single database connection.
  const limit = pLimit(1);
  const inOrder = <Value>(work: () => Promise<Value>): Promise<Value> =>
    limit(() => {
      // The next link reports it all afresh, and an old status must not land on top of that.
      if (link.closed) throw new Failure('unavailable', 'The link has closed. Report this on the next one.');
      return work();
    });
  const done = (work: () => Promise<unknown>): Promise<Record<string, never>> => inOrder(work).then(() => ({}));
  const { runnerId } = link;
  const lastBatchIds = new Map<string, string | undefined>();
  return {
    hello: (hello) => inOrder(() => greet(ctx, link, hello)),
    inventory: (inventory) => done(() => transact(ctx, (tx) => syncInventory(tx, runnerId, inventory))),
    async 'model.text'({ modelId, text }) {
      link.modelListeners.get(modelId)?.(text);
      return {};
    },
    'events.append': (batch) => {
      link.workedAt = Date.now();
      ctx.metrics?.events.inc(batch.events.length);
      // Before its turn, while Postgres stores the batch ahead of it.
      const recordPlain = readyPlainEvents(ctx, runnerId, batch);
      return done(async () => {
        if (batch.follows !== undefined && batch.follows !== lastBatchIds.get(batch.sessionId))
          throw new Failure('unavailable', 'The batch before this one was not stored. Send both again.');
        if (!(await recordPlain?.())) await recordEvents(ctx, runnerId, batch);
        lastBatchIds.set(batch.sessionId, batch.batchId);
      });
    },
    'session.status': (status) => done(() => recordStatus(ctx, runnerId, status)),
    'tasks.reply': (call) => inOrder(() => replyToCall(ctx, runnerId, call)),
    'screen.save': (screen) => done(() => saveScreen(ctx, runnerId, screen)),
  };
}
