import { Failure, type Handlers, type ServerMethods } from '@farhand/protocol';
import pLimit from 'p-limit';
import { recordTotals } from '../features/review/totals.ts';
import { wakeSchedulesOf } from '../features/schedules/wake.ts';
import { replyToCall } from '../features/tasks/reply.ts';
import { Link } from '../fleet/links/link.ts';
import { syncInventory } from '../fleet/repos/inventory.ts';
import { verifyLinkToken } from '../fleet/runners/credentials.ts';
import { openRoute, type Route } from '../http/route.ts';
import { acceptSocket } from '../http/socket.ts';
import { bearerToken } from '../identity/sign-in/authenticate.ts';
import { changedTopic } from '../platform/org-changes.ts';
import { transact } from '../platform/transaction.ts';
import type { OrgContext } from '../session/context.ts';
import { recordEvents } from '../session/reports/events.ts';
import { greet } from '../session/reports/greeting.ts';
import { recordStatus } from '../session/reports/status.ts';
import { saveScreen } from '../session/screen.ts';
import { noteClosed, resumeWorkOf } from './recover.ts';

/** What a runner reports over its link. */
function reportHandlers(ctx: OrgContext, link: Link): Handlers<ServerMethods> {
  // One at a time: a later report must not commit before an earlier one, and one busy runner then
  // holds a single database connection.
  const limit = pLimit(1);
  const inOrder = <Value>(work: () => Promise<Value>): Promise<Value> =>
    limit(() => {
      // The next link reports it all again, and an old status must not land on top of that.
      if (link.closed) throw new Failure('unavailable', 'The link has closed. Report this on the next one.');
      return work();
    });
  const done = (work: () => Promise<unknown>): Promise<Record<string, never>> => inOrder(work).then(() => ({}));
  const { runnerId } = link;
  const lastBatchIds = new Map<string, string | undefined>();
  return {
    async hello(hello) {
      const welcome = await inOrder(() => greet(ctx, link, hello));
      void resumeWorkOf(
        ctx,
        runnerId,
        welcome.sessions.map(({ sessionId }) => sessionId),
      );
      return welcome;
    },
    inventory: (inventory) =>
      done(async () => {
        await transact(ctx, (tx) => syncInventory(tx, runnerId, inventory));
        await wakeSchedulesOf(ctx, { runnerId });
      }),
    async 'model.text'({ modelId, text }) {
      link.modelListeners.get(modelId)?.(text);
      return {};
    },
    'events.append': (batch) => {
      link.workedAt = Date.now();
      ctx.metrics?.events.inc(batch.events.length);
      return done(async () => {
        if (batch.follows !== undefined && batch.follows !== lastBatchIds.get(batch.sessionId))
          throw new Failure('unavailable', 'The batch before this one was not stored. Send both again.');
        await recordEvents(ctx, runnerId, batch);
        lastBatchIds.set(batch.sessionId, batch.batchId);
      });
    },
    'session.status': (status) => done(() => recordStatus(ctx, runnerId, status)),
    'changes.counted': (count) => done(() => recordTotals(ctx, runnerId, count)),
    'tasks.reply': (call) => inOrder(() => replyToCall(ctx, runnerId, call)),
    'screen.save': (screen) => done(() => saveScreen(ctx, runnerId, screen)),
  };
}

export const linkRoute: Route = openRoute('GET /v1/link', async (services, { http }) => {
  const { ctx, runner } = await verifyLinkToken(services, bearerToken(http.req.raw.headers) ?? '');
  function onClose(link: Link, code: number): void {
    services.links.remove(link);
    // A node that stops saves all its links at once.
    if (services.stopping.aborted) return;
    services.log.info({ runnerId: link.runnerId, code }, 'link closed');
    services.bus.wake(changedTopic(link.orgId));
    noteClosed(services, link);
  }
  const handlers = (link: Link): Handlers<ServerMethods> => reportHandlers(ctx, link);
  return acceptSocket(ctx, http, (socket) => new Link({ ctx, runner, socket, handlers, onClose }));
});
