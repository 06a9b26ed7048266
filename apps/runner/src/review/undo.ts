import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import {
  Failure,
  type Restore,
  type RestoreDone,
  type RestorePlan,
  type RestoreTarget,
  someOf,
} from '@farhand/protocol';
import { capture } from '../checkpoints/capture.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import { requireTurn } from '../checkpoints/turn-records.ts';
import { explainRefusal } from '../git/git.ts';
import { matcherFor, type RawName, readable } from '../git/names.ts';
import { hasCode } from '../os/files.ts';
import { type Goal, goalBeforeTurn, goalBetween, goalForTurn, goalSince } from '../restore/goal.ts';
import { planGoal, planReversal, presentPlan } from '../restore/plan.ts';
import { type Plan, RestoreFolder, type RestoreRecord } from '../restore/records.ts';
import { applyRestore, finishRestore } from '../restore/restore.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { whileAgentsAreIdle } from './quiet-folder.ts';
import { viewAll, viewUncommitted } from './views.ts';

const NOT_DONE = 'Nothing was changed.';
const MAY_BE_EARLIER = 'There is no checkpoint from the start of this session, so these changes may be from before it.';

/** The session that asks, and its folder's checkpoints. */
export interface Asker {
  registry: SessionRegistry;
  sessionId: string;
  store: CheckpointStore;
}

function explainFailure(error: unknown): never {
  if (!hasCode(error, 'EACCES', 'EPERM', 'EROFS')) return explainRefusal(NOT_DONE)(error);
  throw new Failure('conflict', `${NOT_DONE} A file may not be read or written: ${(error as Error).message}`);
}

async function goalOf(
  { registry, sessionId, store }: Asker,
  { beforeTurn, turn, scope }: RestoreTarget,
): Promise<Goal> {
  const first = beforeTurn && requireTurn(store, beforeTurn);
  if (first) return goalBeforeTurn(store, first, await capture(store), [first.sessionId, sessionId]);
  if (turn) return goalForTurn(store, requireTurn(store, turn), await capture(store));
  const view = await (scope === 'uncommitted' ? viewUncommitted(store) : viewAll(registry, sessionId, store));
  if (view.takenAt) return goalSince(store, view.from, view.to, view.takenAt);
  const goal = await goalBetween(store, view.from, view.to, view.to);
  const mayBeEarlier = view.noStartCheckpoint || view.startUnknown;
  return mayBeEarlier ? { ...goal, mixed: { [MAY_BE_EARLIER]: goal.files.map(({ name }) => name) } } : goal;
}

/** Fails for a path that names none of `names`, since it may be mistyped or out of date. */
function chooser(paths: string[] | undefined, names: RawName[]): (name: RawName) => boolean {
  if (!paths) return () => true;
  const texts = names.map(readable);
  const unknown = paths.filter((path) => !texts.some(matcherFor([path])));
  if (unknown.length > 0)
    throw new Failure('conflict', `${NOT_DONE} ${someOf(unknown)} is not among those changes. Look at them again.`);
  const isChosen = matcherFor(paths);
  return (name) => isChosen(readable(name));
}

async function makePlan(asker: Asker, target: RestoreTarget, restore: RestoreFolder): Promise<Plan> {
  const { store } = asker;
  if (target.checkpoint) {
    const earlier = new RestoreFolder(store.path, target.checkpoint);
    const record = earlier.read();
    if (!record)
      throw new Failure('not_found', 'This folder has had no restore with that `undo`, or it is too old to reverse.');
    const isChosen = chooser(
      target.paths,
      record.steps.map(({ name }) => name),
    );
    const steps = record.steps.filter(({ name }) => isChosen(name));
    // The repo may have moved since.
    return planReversal(earlier, { ...record, folder: store.git.folder, steps }, restore);
  }
  const goal = await goalOf(asker, target);
  const isChosen = chooser(target.paths, [...goal.files.map(({ name }) => name), ...goal.leftAlone]);
  const chosen = { files: goal.files.filter(({ name }) => isChosen(name)), leftAlone: goal.leftAlone.filter(isChosen) };
  return planGoal(store, { ...goal, ...chosen }, restore);
}

export async function planRestore(asker: Asker, target: RestoreTarget): Promise<RestorePlan> {
  const trial = new RestoreFolder(asker.store.path, randomUUID());
  try {
    return presentPlan(await makePlan(asker, target, trial).catch(explainFailure));
  } finally {
    rmSync(trial.path, { recursive: true, force: true });
  }
}

async function restoreNow(
  asker: Asker,
  { id, shown, ...target }: Restore,
  restore: RestoreFolder,
): Promise<RestoreRecord> {
  try {
    const plan = await makePlan(asker, target, restore);
    if (shown && shown !== presentPlan(plan).version)
      throw new Failure('conflict', `${NOT_DONE} The files have changed since that was shown. Look at it again.`);
    const record = { ...plan, id, folder: asker.store.git.folder, target, at: Date.now() };
    await applyRestore(restore, record);
    return record;
  } finally {
    rmSync(restore.read() ? restore.scratch : restore.path, { recursive: true, force: true });
  }
}

function presentDone(record: RestoreRecord): RestoreDone {
  const { version: _, ...done } = presentPlan(record);
  return { ...done, undo: record.id, target: record.target, at: record.at };
}

export function restoredEarlier(store: CheckpointStore, id: string): RestoreDone | undefined {
  const record = new RestoreFolder(store.path, id).read();
  return record && presentDone(record);
}

/** Changes files only: no commit, no index. A request that is repeated gets the first answer. */
export async function restoreFiles(asker: Asker, request: Restore): Promise<RestoreDone> {
  const { registry, store } = asker;
  const restore = new RestoreFolder(store.path, request.id);
  const earlier = restore.read();
  if (earlier && !restore.finishedAt()) await finishRestore(restore, earlier).catch(explainFailure);
  const record =
    earlier ??
    (await whileAgentsAreIdle(registry, store.ownGit, NOT_DONE, () => restoreNow(asker, request, restore)).catch(
      explainFailure,
    ));
  return presentDone(record);
}
