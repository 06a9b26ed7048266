import { settleDeliveriesOf } from '../messages/settle.ts';
import { inBackground, type Services } from '../platform/context.ts';
import { linksByOrg, reviewLinks } from '../runners/last-seen.ts';
import { resumeWork } from '../sweep.ts';

/** Reads from Postgres what a wake-up would have said. */
export function recheckWithoutRedis(services: Services): void {
  services.bus.wakeWatches();
  inBackground(services, 'reviewing links', reviewLinks(services.links.all()));
}

/** A node has gone, or this one was out of touch. Whatever was left half done is taken up now, and not at the next sweep. */
export function recoverFromBreak(services: Services): void {
  if (services.stopping.aborted) return;
  recheckWithoutRedis(services);
  inBackground(services, 'resuming work', resumeWork(services));
  for (const [ctx, links] of linksByOrg(services.links.all())) {
    const runnerIds = links.map(({ runnerId }) => runnerId);
    inBackground(ctx, 'settling deliveries', settleDeliveriesOf(ctx, runnerIds));
  }
}
