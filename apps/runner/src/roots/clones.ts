import { lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Clone, Failure, type StartClone } from '@farhand/protocol';
import type { Logger } from 'pino';
import { z } from 'zod';
import { cloneInto } from '../git/clone.ts';
import { Git } from '../git/git.ts';
import { replaceFile } from '../os/files.ts';
import { statePath } from '../state/layout.ts';
import type { Machine } from '../state/machine.ts';
import { readJson, readSettingsFolder } from '../state/read-settings.ts';
import { addRepo } from '../workspaces/repos.ts';
import { cloneTarget, requireFreePath, requireUsableRoot } from './clone-target.ts';

const MAX_AT_ONCE = 4;
const MAX_LISTED = 20;
const LISTED_MS = 24 * 60 * 60 * 1000;
/** For this long, a request that is repeated finds its record. */
const KEPT_MS = 30 * LISTED_MS;
const RUNNER_STOPPED = 'The runner stopped before the clone was done, and nothing of it was kept. Clone it again.';

const CloneRecord = Clone.extend({
  dismissed: z.boolean().optional(),
  /** Of the whole clone's folder, noted before that is renamed. It tells this folder from any other at `path`. */
  inode: z.string().optional(),
});
type CloneRecord = z.infer<typeof CloneRecord>;

type Running = { stop: AbortController; ended: Promise<void> };

/** Git works in a hidden folder beside the real one, which so is either whole or not there. */
function draftOf({ id, path }: Clone): string {
  return join(dirname(path), `.farhand-clone-${id}`);
}

function inodeOf(path: string): string | undefined {
  return lstatSync(path, { bigint: true, throwIfNoEntry: false })?.ino.toString();
}

function ageOf({ startedAt }: Clone): number {
  return Date.now() - Date.parse(startedAt);
}

function readRecords(home: string): CloneRecord[] {
  return readSettingsFolder(statePath(home, 'clones'), CloneRecord, 'Delete the file.').items;
}

/** Those that stopping this home's daemon would end. */
export function clonesUnderWay(home: string): Clone[] {
  return readRecords(home).filter(({ state, dismissed }) => state === 'cloning' && !dismissed);
}

/** The clones of one daemon. They outlive the request and the link, and each has a record that says how it ended. */
export class Clones {
  readonly #machine: Pick<Machine, 'home' | 'env'>;
  readonly #log: Logger;
  readonly #running = new Map<string, Running>();

  /** Settles those that the last daemon left. */
  constructor(machine: Pick<Machine, 'home' | 'env'>, log: Logger) {
    this.#machine = machine;
    this.#log = log;
    for (const record of this.#records()) {
      if (record.state === 'cloning') this.#track(record, async () => this.#recover(record));
      else if (ageOf(record) > KEPT_MS) rmSync(this.#fileOf(record.id), { force: true });
    }
  }

  /** Newest first. A later clone into the same folder stands for an earlier one. */
  list(): Clone[] {
    return this.#records()
      .sort((a, b) => b.startedAt.localeCompare(a.startedAt))
      .filter((record, index, all) => all.findIndex(({ path }) => path === record.path) === index)
      .filter((record) => !record.dismissed && ageOf(record) < LISTED_MS)
      .slice(0, MAX_LISTED)
      .map((record) => this.#present(record));
  }

  find(id: string): Clone | undefined {
    const record = readJson(this.#fileOf(id), CloneRecord);
    return record && this.#present(record);
  }

  /** Does nothing for an id that it has seen. */
  start(request: StartClone & { id: string }): void {
    if (this.find(request.id)) return;
    const { url, path } = cloneTarget(this.#machine.home, request);
    if (this.#records().some((other) => other.path === path && this.#running.has(other.id)))
      throw new Failure('busy', `Another clone into ${path} is under way. Wait for it, or stop it.`);
    if (this.#running.size >= MAX_AT_ONCE)
      throw new Failure('busy', `That machine is making ${MAX_AT_ONCE} clones already. Wait for one, or stop it.`);
    const startedAt = new Date().toISOString();
    const record: CloneRecord = { id: request.id, url, path, state: 'cloning', error: null, startedAt };
    this.#save(record);
    this.#track(record, (stop) => this.#clone(record, stop));
  }

  async ended(id: string): Promise<void> {
    await this.#running.get(id)?.ended;
  }

  async dismiss(id: string): Promise<void> {
    this.#running.get(id)?.stop.abort(new Failure('conflict', 'The clone was stopped, and nothing of it was kept.'));
    await this.ended(id);
    const record = readJson(this.#fileOf(id), CloneRecord);
    if (!record) throw new Failure('not_found', 'That machine has no clone with that id.');
    this.#save({ ...record, dismissed: true });
  }

  async close(): Promise<void> {
    const running = [...this.#running.values()];
    for (const { stop } of running) stop.abort(new Failure('unavailable', RUNNER_STOPPED));
    await Promise.all(running.map(({ ended }) => ended));
  }

  async #clone(record: CloneRecord, stop: AbortSignal): Promise<void> {
    const { home, env } = this.#machine;
    const [root, draft] = [dirname(record.path), draftOf(record)];
    await cloneInto(new Git(root, env), record.url, draft, stop).finally(() => stop.throwIfAborted());
    requireUsableRoot(home, root);
    requireFreePath(home, record.path);
    this.#save({ ...record, inode: inodeOf(draft) });
    // A rename would replace an empty folder that somebody has just made, and this fails on one.
    mkdirSync(record.path);
    renameSync(draft, record.path);
    addRepo(home, { path: record.path }, env);
  }

  #recover({ inode, path }: CloneRecord): void {
    if (!inode || inode !== inodeOf(path)) throw new Failure('unavailable', RUNNER_STOPPED);
    addRepo(this.#machine.home, { path }, this.#machine.env);
  }

  /** Runs the work, removes what it leaves, and records its outcome. */
  #track(record: CloneRecord, work: (stop: AbortSignal) => Promise<void>): void {
    const stop = new AbortController();
    const ended = work(stop.signal)
      .then(
        () => this.#save({ ...record, state: 'done' }),
        async (error: Error) => {
          await rm(draftOf(record), { recursive: true, force: true, maxRetries: 3 });
          this.#save({ ...record, state: 'failed', error: error.message });
        },
      )
      .catch((err: unknown) => this.#log.error({ err }, 'Could not record how a clone ended.'))
      .finally(() => this.#running.delete(record.id));
    this.#running.set(record.id, { stop, ended });
  }

  #present({ dismissed: _, inode: __, ...clone }: CloneRecord): Clone {
    if (clone.state !== 'cloning' || this.#running.has(clone.id)) return clone;
    const error =
      "The clone has ended, but the machine could not record how. Its disk may be full: see the runner's log.";
    return { ...clone, state: 'failed', error };
  }

  #records(): CloneRecord[] {
    return readRecords(this.#machine.home);
  }

  #fileOf(id: string): string {
    return join(statePath(this.#machine.home, 'clones'), `${id}.json`);
  }

  #save(record: CloneRecord): void {
    replaceFile(this.#fileOf(record.id), `${JSON.stringify(record, null, 2)}\n`);
  }
}
