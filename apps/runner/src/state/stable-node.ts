import { execFile, spawnSync } from 'node:child_process';
import { Failure } from '@farhand/protocol';
import { ensureScript, isRunnable } from '../os/files.ts';
import { lastingPath, launcherScript, NODE_IS_GONE } from '../os/node-launcher.ts';
import { statePath } from './layout.ts';

const SEARCH = { encoding: 'utf8', timeout: 10_000 } as const;

/** The Node that Farhand starts its programs with, which may be upgraded or removed under a running process. */
export class StableNode {
  /** A script that runs Node, for a command that is kept and run later: a hook, a task server or the service. */
  readonly launcher: string;
  readonly #PATH: string;
  #file: string;

  constructor(home: string, file: string = process.execPath, PATH: string = process.env.PATH ?? '') {
    this.launcher = statePath(home, 'node');
    this.#file = lastingPath(file);
    this.#PATH = PATH;
  }

  /** Writes the launcher, if it is missing, damaged or out of date. */
  install(): void {
    ensureScript(this.launcher, launcherScript(this.#file, this.#PATH));
  }

  /** The program to start now. Fails if there is none. */
  find(): string {
    if (isRunnable(this.#file) || this.#take(spawnSync('/bin/sh', this.#searchArgs(), SEARCH).stdout))
      return this.#file;
    throw new Failure('launch_failed', NODE_IS_GONE);
  }

  /** The same search without blocking. False if there is none. */
  async exists(): Promise<boolean> {
    if (isRunnable(this.#file)) return true;
    return new Promise((resolve) => {
      execFile('/bin/sh', this.#searchArgs(), SEARCH, (_, output) => resolve(this.#take(output)));
    });
  }

  #searchArgs(): string[] {
    return ['-c', launcherScript(this.#file, this.#PATH), 'sh', '-p', 'process.execPath'];
  }

  #take(output: string | null): boolean {
    const found = output?.trim();
    if (found) this.#file = lastingPath(found);
    return Boolean(found);
  }
}
