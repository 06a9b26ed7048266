import { type LaunchRequest, type SessionRow, sessions } from '@farhand/db';
import { allowedModel, choicesFor, Failure, findChoice } from '@farhand/protocol';
import { and, desc, eq } from 'drizzle-orm';
import { requireDrivable, type VisibleRepo, visibleRepos } from '../../fleet/repos/find.ts';
import { requireOnline } from '../../fleet/runners/connectivity.ts';
import type { Tx } from '../../platform/transaction.ts';
import { conversationOf, wasPrompted } from '../brief.ts';
import type { MemberContext } from '../context.ts';

/** How many sessions that failed to launch, or were never used, an open looks back past. */
const LOOK_BACK_SESSIONS = 3;

export interface Succession {
  /** The previous primary, if it was reaped or lost. The person did not end it, so they are told. */
  interrupted?: SessionRow;
  engine: string;
  launch: LaunchRequest;
  name?: string | null;
  pinned?: boolean;
}

/** It opens a session, so a share of the session alone is not enough. */
export async function repoToReopen(ctx: MemberContext, { repoId }: SessionRow): Promise<VisibleRepo> {
  const repo = (await visibleRepos(ctx)).find(({ id }) => id === repoId);
  if (!repo) throw new Failure('conflict', 'Its repo was taken off the machine. Run `farhand repo add PATH` there.');
  await requireOnline(ctx, requireDrivable(ctx, repo).runnerId);
  return repo;
}

/** For a session that works where this one did. */
export function sameWorktree({ launch: { worktree } }: Pick<SessionRow, 'launch'>): LaunchRequest['worktree'] {
  return worktree && { branch: worktree.branch, base: worktree.base, create: false };
}

export function ifInterrupted(session: SessionRow | undefined): SessionRow | undefined {
  return session?.endReason === 'idle' || session?.endReason === 'lost' ? session : undefined;
}

/** An engine may report a model by a longer name than the one that chooses it, as `claude-opus-5-6` for `opus`. */
function nameWithin(reported: string | undefined, names: string[]): string | undefined {
  return names.find((name) => reported?.toLowerCase().includes(name.toLowerCase()));
}

/**
 * What a session that goes on from this one keeps: the model and the mode that it was last in, where they are allowed.
 * In place of a mode that is not, it asks first, since the repo's default may be looser still.
 */
export function settingsKeptFrom(
  { id, engine, name, pinned, launch, readings }: SessionRow,
  { choices }: VisibleRepo,
): Pick<Succession, 'launch' | 'name' | 'pinned'> {
  const { models, modes, askFirst } = choicesFor(choices, engine);
  const ifAllowed = (model: string | undefined): string | undefined =>
    model && allowedModel(choicesFor(choices, engine), model);
  const mode = readings.mode ?? launch.mode;
  return {
    name,
    pinned,
    launch: {
      follows: id,
      worktree: sameWorktree({ launch }),
      beside: launch.beside,
      model:
        ifAllowed(readings.model) ??
        ifAllowed(launch.model && (nameWithin(readings.model, [launch.model, ...models]) ?? launch.model)),
      mode: mode && (findChoice(modes, mode) ?? askFirst),
    },
  };
}

/** What an automatic open carries over from the repo's earlier primaries. */
export async function planSuccession(tx: Tx, repo: VisibleRepo, wanted?: string): Promise<Succession> {
  const earlier = await tx
    .select()
    .from(sessions)
    .where(and(eq(sessions.repoId, repo.id), eq(sessions.isPrimary, true), eq(sessions.state, 'ended')))
    .orderBy(desc(sessions.createdAt))
    .limit(LOOK_BACK_SESSIONS + 1);
  const launched = earlier.filter(({ endReason }) => endReason !== 'launch_failed');
  const interrupted = ifInterrupted(launched[0]);
  const used = await Promise.all(launched.map((session) => wasPrompted(tx, session)));
  const lastUsed = ifInterrupted(launched[used.indexOf(true)]);

  const carried = wanted ?? (interrupted ?? lastUsed)?.engine;
  const engine = repo.runner.engines.find(({ name, installed }) => name === carried && installed);
  if (!engine) return { interrupted, engine: wanted ?? repo.engine, launch: {} };
  const kept =
    interrupted?.engine === engine.name && !interrupted.successorId
      ? settingsKeptFrom(interrupted, repo)
      : { launch: {} };
  if (!engine.agent || lastUsed?.engine !== engine.name) return { interrupted, engine: engine.name, ...kept };
  const conversation = await conversationOf(tx, lastUsed);
  return { interrupted, engine: engine.name, ...kept, launch: { ...kept.launch, ...conversation } };
}
