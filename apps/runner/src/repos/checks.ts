import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { Failure, maskSecrets, type Params, type Result, type RunnerMethods } from '@farhand/protocol';
import { type Child, startChild } from '../processes/child.ts';
import { SESSION_VARIABLE } from '../processes/end-tree.ts';
import type { Machine } from '../sessions/launch.ts';
import type { Session } from '../sessions/session.ts';
import { listRepos } from './registry.ts';

const CHECK_LIMIT_MS = 30 * 60 * 1000;
const ANSWER_WITHIN_MS = 5000;
/** Test runners put their failures and totals last. */
const KEPT_CHARACTERS = 6000;

type Outcome = Result<RunnerMethods, 'check.run'>;

interface Check {
  id: string;
  child: Child;
  outcome: Promise<Outcome>;
}

/** Each session's latest check. It outlives a link, so a server that restarts finds its result. */
export class Checks {
  readonly #machine: Machine;
  readonly #bySession = new Map<string, Check>();

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  /** The command is the one that the machine's owner registered. The server cannot give one. */
  async run(session: Session, { sessionId, repoPath, checkId }: Params<RunnerMethods, 'check.run'>): Promise<Outcome> {
    if (session.status(await session.observe()).activity !== 'idle') {
      this.stop(sessionId);
      return { state: 'busy' };
    }
    const command = listRepos(this.#machine.home).find(({ path }) => path === repoPath)?.check;
    if (!command) return { state: 'none' };
    const known = this.#bySession.get(sessionId);
    const check = known?.id === checkId ? known : this.#start(session, checkId, command);
    const outcome = await Promise.race([
      check.outcome,
      sleep<Outcome>(ANSWER_WITHIN_MS, { state: 'running' }, { ref: false }),
    ]);
    return this.#bySession.get(sessionId) === check ? outcome : { state: 'busy' };
  }

  stop(sessionId: string): void {
    this.#bySession.get(sessionId)?.child.kill();
    this.#bySession.delete(sessionId);
  }

  close(): void {
    for (const sessionId of this.#bySession.keys()) this.stop(sessionId);
  }

  #start({ record }: Session, id: string, command: string): Check {
    this.stop(record.id);
    // Marked as the session's, so that stopping the session ends it even if this daemon has gone.
    const env = { ...this.#machine.env, [SESSION_VARIABLE]: record.id, CI: '1', NO_COLOR: '1', TERM: 'dumb' };
    const child = startChild('/bin/sh', ['-c', `exec 2>&1\n${command}`], {
      cwd: record.cwd,
      env,
      limitMs: CHECK_LIMIT_MS,
    });
    let tail = '';
    child.process.stdin.end();
    child.process.stdout.setEncoding('utf8').on('data', (text: string) => {
      tail = (tail + text).slice(-4 * KEPT_CHARACTERS);
    });
    const outcome = child.exited.then(
      (exitCode): Outcome => {
        const output = maskSecrets(stripVTControlCharacters(tail)).slice(-KEPT_CHARACTERS);
        return { state: 'finished', command: maskSecrets(command), exitCode, output };
      },
      (cause: Error) =>
        Promise.reject(new Failure('launch_failed', `It did not start in ${record.cwd}: ${cause.message}.`)),
    );
    const check = { id, child, outcome };
    this.#bySession.set(record.id, check);
    return check;
  }
}
