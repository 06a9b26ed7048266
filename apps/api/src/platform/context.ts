import type { Database } from '@farhand/db';
import type { Build } from '@farhand/protocol';
import type { Logger } from 'pino';
import type { Bus } from './bus.ts';
import type { ServerConfig } from './config.ts';
import type { JobKind, Jobs } from './jobs.ts';
import type { Member } from './member.ts';
import type { Metrics } from './metrics.ts';
import type { OpenConnections } from './open-connections.ts';
import type { RateLimits } from './rate-limits.ts';
import type { Watchers } from './watchers.ts';

/** The build that this process runs, which it offers to machines. */
export interface OwnPackage {
  build: Build;
  /** The oldest Node that it runs on, such as `20.19`. */
  nodeVersion: string;
  /** It is made once. */
  tarball(): Promise<Uint8Array>;
}

/** What every layer may use. Each layer above adds its own services to these. */
export interface Platform {
  config: ServerConfig;
  secret: string;
  ownPackage: OwnPackage;
  db: Database;
  bus: Bus;
  jobs: Jobs;
  limits: RateLimits;
  connections: OpenConnections;
  watchers: Watchers;
  log: Logger;
  /** Kept only where the operator can read them. */
  metrics?: Metrics;
  /** False while a node that has Redis cannot use it. */
  othersReachable(): Promise<boolean>;
  /** Aborts when the server starts to stop. */
  stopping: AbortSignal;
}

/** Work done for an org and for nobody in particular: a sweep, or a runner's report. */
export type InOrg<Layer = Platform> = Layer & { orgId: string };

/** Work done with one member's rights. */
export type AsMember<Layer = Platform> = Layer & Member;

/** For work that nobody waits for. It must be work that a sweep or a reconnect would do again. */
export function inBackground({ log, stopping }: Platform, what: string, work: Promise<unknown>): void {
  work.catch((err: unknown) => log[stopping.aborted ? 'debug' : 'error']({ err }, `${what} failed`));
}

/** Asks for a job now, or at a time. Its row is stored by then, so a queue that is away only delays it. */
export function wakeJob(ctx: InOrg, kind: JobKind, id: string, at?: Date): void {
  inBackground(ctx, `waking a ${kind.name} job`, ctx.jobs.wake(kind, { orgId: ctx.orgId, id }, at));
}

/** The address of one of the console's pages, which opens it in this org. */
export function consoleUrl({ config, orgId }: InOrg, path: string): string {
  const url = new URL(`${config.publicUrl}/${path}`);
  url.searchParams.set('org', orgId);
  return url.href;
}
