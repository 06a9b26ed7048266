import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { Failure } from '@farhand/protocol';
import { replaceFile } from '../files.ts';
import { byPlatform } from '../platform.ts';
import type { ServiceDefinition, ServiceManager, Step } from './definition.ts';
import { launchd } from './launchd.ts';
import { systemd } from './systemd.ts';

/** Past the time that systemd gives a service to stop. */
const STEP_DEADLINE_MS = 100_000;
const REPEAT_MS = 100;

/** One service of this user's, in the platform's own manager. */
export class Service {
  readonly file: string;
  readonly #name: string;
  readonly #manager: ServiceManager;

  constructor(name: string, manager: ServiceManager = byPlatform({ linux: systemd, macos: launchd })) {
    this.#manager = manager;
    this.#name = name;
    this.file = this.#manager.file(name);
  }

  get isInstalled(): boolean {
    return existsSync(this.file);
  }

  get advice(): string[] {
    return this.#manager.advice;
  }

  /** Fails, having changed nothing, where there is no manager. */
  requireManager(): void {
    this.#run([this.#manager.probe]);
  }

  /** Starts it now and at each login. Returns where to read why it does not start. */
  install(settings: Omit<ServiceDefinition, 'name'>): string {
    const definition = { ...settings, name: this.#name };
    mkdirSync(dirname(definition.errorLog), { recursive: true, mode: 0o700 });
    replaceFile(this.file, this.#manager.render(definition));
    this.#run(this.#manager.start(this.#name));
    return this.#manager.logHint(definition);
  }

  restart(): void {
    this.#run(this.#manager.restart(this.#name));
  }

  /** False if it was not installed. */
  uninstall(): boolean {
    if (!this.isInstalled) return false;
    this.#run(this.#manager.stop(this.#name));
    rmSync(this.file);
    return true;
  }

  #repeatUntilItFails(args: string[]): void {
    const { program } = this.#manager;
    const deadline = performance.now() + STEP_DEADLINE_MS;
    while (spawnSync(program, args, { stdio: 'ignore', timeout: STEP_DEADLINE_MS }).status === 0) {
      if (performance.now() > deadline) {
        throw new Failure('unavailable', `The service has not stopped. See \`${program} ${args.join(' ')}\`.`);
      }
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, REPEAT_MS);
    }
  }

  #run(steps: Step[]): void {
    const { program } = this.#manager;
    for (const { args, mayFail, untilItFails } of steps) {
      if (untilItFails) {
        this.#repeatUntilItFails(args);
        continue;
      }
      const { status, stderr, error } = spawnSync(program, args, { encoding: 'utf8', timeout: STEP_DEADLINE_MS });
      if (status === 0 || mayFail) continue;
      const cause = `\`${program} ${args.join(' ')}\` failed (${error?.message ?? stderr.trim()}).`;
      throw new Failure('unavailable', `${cause} Run this from a full login, or keep Farhand running in tmux instead.`);
    }
  }
}
