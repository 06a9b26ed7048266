import { type RunnerRow, runners } from '@farhand/db';
import { buildName, type Connectivity, Failure, installLine, LINK_VERSION, type Runner } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { runnersSeenBy } from '../../identity/access.ts';
import type { AsMember } from '../../platform/context.ts';
import { transact } from '../../platform/transaction.ts';
import { formatTime } from '../../platform/wording.ts';
import type { Fleet } from '../context.ts';
import { upgradeCommandFor } from './upgrade.ts';

const RECONNECT_GRACE_MS = 15_000;

/** The one place that decides whether a runner can be used, for tools, routes and the console alike. */
export function connectivityOf({ links }: Fleet, runner: RunnerRow): Connectivity {
  if (runner.revokedAt) return 'revoked';
  if (links.online(runner.id)) return 'online';
  if (runner.linkVersion !== null && runner.linkVersion < LINK_VERSION) return 'outdated';
  return 'offline';
}

function remedyFor(fleet: Fleet, state: Connectivity, runner?: RunnerRow): string | null {
  const { publicUrl } = fleet.config;
  const login = `\`farhand login ${publicUrl}\``;
  const upgrade = (runner && upgradeCommandFor(fleet, runner)) ?? 'farhand upgrade';
  const hasConnected = runner?.lastSeenAt || runner?.build;
  const remedies: Record<Connectivity, string | null> = {
    online: null,
    offline: hasConnected
      ? 'Wake that machine, and run `farhand runner` on it.'
      : 'Answer the questions in its terminal, or run `farhand runner install` there.',
    outdated: `On that machine, run \`${upgrade}\`. Its sessions keep running.`,
    revoked: `Pair that machine again with ${login}.`,
    never_paired: `On the machine with your code, run \`${installLine(publicUrl)}\`, or ${login} if it has Farhand.`,
  };
  return remedies[state];
}

export function presentRunner(services: Fleet, runner: RunnerRow): Runner {
  const connectivity = connectivityOf(services, runner);
  const heardAt = services.links.online(runner.id)?.heardAt;
  return {
    id: runner.id,
    name: runner.name,
    ownerId: runner.ownerId,
    connectivity,
    lastSeenAt: (heardAt ? new Date(heardAt) : runner.lastSeenAt)?.toISOString() ?? null,
    remedy: remedyFor(services, connectivity, runner),
    engines: runner.engines,
    version: runner.build ? buildName(runner.build) : null,
    upgrade: upgradeCommandFor(services, runner),
  };
}

export function ownRunners(ctx: AsMember<Fleet>): Promise<RunnerRow[]> {
  return transact(ctx, (tx) =>
    tx.select().from(runners).where(eq(runners.ownerId, ctx.userId)).orderBy(runners.createdAt),
  );
}

export function visibleRunners(ctx: AsMember<Fleet>): Promise<RunnerRow[]> {
  return transact(ctx, (tx) => tx.select().from(runners).where(runnersSeenBy(ctx)).orderBy(runners.createdAt));
}

/** A runner that the member may revoke or remove: their own, or for an admin any. */
export async function getRunnerToManage(ctx: AsMember<Fleet>, id: string): Promise<RunnerRow> {
  const [runner] = await transact(ctx, (tx) => tx.select().from(runners).where(eq(runners.id, id)));
  if (runner && (runner.ownerId === ctx.userId || ctx.role === 'owner' || ctx.role === 'admin')) return runner;
  if ((await visibleRunners(ctx)).some((seen) => seen.id === id))
    throw new Failure('forbidden', 'Only its owner or an admin may revoke or remove a runner.');
  throw new Failure('not_found', 'You have no runner with that id.');
}

export function neverPaired(services: Fleet): Failure {
  return new Failure('runner_never_paired', `No runner is paired yet. ${remedyFor(services, 'never_paired')}`);
}

/** Why this runner cannot be used now, with the one remedy; undefined if it can. It writes nothing. */
export async function diagnoseRunner(ctx: AsMember<Fleet>, runnerId: string): Promise<Failure | undefined> {
  if (ctx.links.online(runnerId)) return undefined;
  const visible = await visibleRunners(ctx);
  const runner = visible.find(({ id }) => id === runnerId);
  if (!runner) return neverPaired(ctx);
  const state = connectivityOf(ctx, runner);
  if (state === 'online') return undefined;

  const since = runner.lastSeenAt ? `it was last heard at ${formatTime(runner.lastSeenAt)}` : 'it has never connected';
  const faults = {
    offline: `is offline: ${since}`,
    outdated: 'is too old for this server',
    revoked: 'was revoked',
    never_paired: 'is not paired',
  };
  const others = visible.filter((other) => connectivityOf(ctx, other) === 'online').map(({ name }) => name);
  const elsewhere = others.length > 0 ? ` Online now: ${others.join(', ')}.` : '';
  return new Failure(
    `runner_${state}`,
    `The runner on ${runner.name} ${faults[state]}. ${remedyFor(ctx, state, runner)}${elsewhere}`,
  );
}

/** The runners that a node held need a moment to come back after it has started or gone. */
export async function mayBeReconnecting(ctx: AsMember<Fleet>): Promise<boolean> {
  const { nodesChangedAt } = ctx.links;
  if (Date.now() - nodesChangedAt > RECONNECT_GRACE_MS) return false;
  const wasCutOff = (runner: RunnerRow): boolean =>
    connectivityOf(ctx, runner) === 'offline' && (runner.lastSeenAt?.getTime() ?? Infinity) < nodesChangedAt;
  return (await visibleRunners(ctx)).some(wasCutOff);
}

export async function requireOnline(ctx: AsMember<Fleet>, runnerId: string): Promise<void> {
  const diagnosis = await diagnoseRunner(ctx, runnerId);
  if (diagnosis) throw diagnosis;
}
