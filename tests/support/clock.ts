import { copyFileSync, existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BEAT_INTERVAL_MS } from '@farhand/protocol';
import { type CliProcess, type Env, scratchFolder } from './cli.ts';
import { until } from './wait.ts';

export const HOUR_MS = 3_600_000;

const preloading = (file: string) => ({ NODE_OPTIONS: `--require ${JSON.stringify(file)}` });

/** The clocks of the processes that are given `env`. Postgres keeps the real one. */
export class Clock {
  readonly #dir = scratchFolder();
  readonly env = preloading(join(this.#dir, 'clock.cjs'));

  constructor() {
    copyFileSync(new URL('clock.cjs', import.meta.url), join(this.#dir, 'clock.cjs'));
    this.setAhead(0);
  }

  /** Sets the wall clock of them all, and leaves their timers alone, as after a sleep. */
  setAhead(ms: number): void {
    this.#write('offset', ms);
  }

  /**
   * Moves one process's steady clock on, and fires each `setTimeout` of over 5 s that is then due. Every link of that
   * process hears nothing for as long, so use it only where the test has broken them all.
   */
  async pass({ child }: CliProcess, ms: number): Promise<void> {
    const file = this.#write(`pass-${child.pid}`, ms);
    await until('the time to pass', () => !existsSync(file));
  }

  remove(): void {
    rmSync(this.#dir, { recursive: true, force: true });
  }

  #write(name: string, ms: number): string {
    writeFileSync(join(this.#dir, 'next'), String(ms));
    renameSync(join(this.#dir, 'next'), join(this.#dir, name));
    return join(this.#dir, name);
  }
}

/** For a server in which no `setInterval` of `ms` or more ever fires, so that looking again cannot hide a lost wake-up. */
export function withoutIntervalsFrom(ms: number): Env {
  const file = fileURLToPath(new URL('no-intervals.cjs', import.meta.url));
  return { ...preloading(file), FARHAND_TEST_NO_INTERVALS_FROM_MS: String(ms) };
}

/** For a server that judges a stream's access again only when it is woken. Its links still beat. */
export const NO_ACCESS_RECHECK = withoutIntervalsFrom(BEAT_INTERVAL_MS + 1);
