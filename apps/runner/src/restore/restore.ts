import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '@farhand/protocol';
import type { Logger } from 'pino';
import { readable } from '../git/names.ts';
import { listFolder } from '../os/files.ts';
import { statePath } from '../state/layout.ts';
import { blockerOf, isSame, oneByOne, readState, removeFile, writeState } from './disk.ts';
import { RestoreFolder, type RestoreRecord, type Step } from './records.ts';

function changedMeanwhile({ name }: Step): Failure {
  return new Failure('conflict', `${readable(name)} changed just now. Look at the changes again.`);
}

/**
 * Takes the steps that are still to be taken, removals first. A file that is on neither side of its step has been changed
 * by someone, and is never overwritten: `onChanged` decides whether the rest goes on.
 */
async function takeSteps(
  { contents }: RestoreFolder,
  { id, folder, steps }: RestoreRecord,
  onChanged: (step: Step) => void,
): Promise<void> {
  for await (const step of oneByOne([...steps.filter(({ to }) => !to), ...steps.filter(({ to }) => to)])) {
    const { name, from, to } = step;
    const { state } = readState(folder, name);
    if (isSame(state, to)) continue;
    if ((state && !isSame(state, from)) || blockerOf(folder, name) !== undefined) onChanged(step);
    else if (to) writeState(folder, name, to, { contents, draft: `.farhand-${id}` });
    else removeFile(folder, name);
  }
}

/** Saves what it will replace, and then changes the files: all of them or none. */
export async function applyRestore(restore: RestoreFolder, record: RestoreRecord): Promise<void> {
  for await (const step of oneByOne(record.steps)) {
    const { state, bytes } = readState(record.folder, step.name);
    if (!isSame(state, step.from)) throw changedMeanwhile(step);
    if (state) restore.contents.put(bytes);
  }
  await restore.contents.flush(record.steps.flatMap(({ from }) => from?.hash ?? []));
  restore.begin(record);
  try {
    await takeSteps(restore, record, (step) => {
      throw changedMeanwhile(step);
    });
  } catch (error) {
    const steps = record.steps.map((step) => ({ ...step, from: step.to, to: step.from }));
    await takeSteps(restore, { ...record, steps }, () => {});
    rmSync(restore.path, { recursive: true, force: true });
    throw error;
  }
  restore.markFinished();
}

/** For one that was cut off. */
export async function finishRestore(restore: RestoreFolder, record: RestoreRecord): Promise<void> {
  if (existsSync(record.folder)) await takeSteps(restore, record, () => {});
  restore.markFinished();
}

/** A daemon that was killed may have left a folder half restored. Call it before anything else can work there. */
export async function finishRestores(home: string, log: Logger): Promise<void> {
  const stores = statePath(home, 'checkpoints');
  const all = listFolder(stores).flatMap((name) => RestoreFolder.allIn(join(stores, name)));
  for (const restore of all.filter((each) => !each.finishedAt())) {
    const record = restore.read();
    if (!record) rmSync(restore.path, { recursive: true, force: true });
    else
      await finishRestore(restore, record).catch((err: unknown) => log.error({ err }, 'Could not finish a restore.'));
  }
}
