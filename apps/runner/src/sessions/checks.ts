import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, type Params, type Result, type RunnerMethods } from '@farhand/protocol';
import { z } from 'zod';
import { SESSION_VARIABLE, signalProcess } from '../os/end-tree.ts';
import { replaceFile } from '../os/files.ts';
import { identify, isRunning } from '../os/processes.ts';
import type { CheckResult, CheckSpec } from '../programs/check-contract.ts';
import { type SessionFiles, sessionFiles } from '../state/layout.ts';
import type { Machine } from '../state/machine.ts';
import { readJson } from '../state/read-settings.ts';
import { findRepo } from '../workspaces/repos.ts';
import type { Session } from './session.ts';
import { isUntouched, noteCheckedAlone } from './untouched.ts';

const ANSWER_WITHIN_MS = 5000;
const POLL_MS = 100;

type Outcome = Result<RunnerMethods, 'check.run'>;

const Started = z.object({
  id: z.string(),
  process: z.object({ pid: z.int(), start: z.string() }),
  /** When its worktree was found to hold none of the agent's work, if it was. */
  untouchedAt: z.number().optional(),
});
type Started = z.infer<typeof Started>;

function resultOf(files: SessionFiles, checkId: string): CheckResult | undefined {
  return readJson(files.checkResult, z.looseObject({ id: z.literal(checkId) })) as CheckResult | undefined;
}

/** Each session's latest check. All of it is on disk, so a server or a daemon that restarts finds it again. */
export class Checks {
  readonly #machine: Machine;

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  /** The command is the one that the machine's owner registered. The server cannot give one. */
  async run(session: Session, params: Params<RunnerMethods, 'check.run'>): Promise<Outcome> {
    const { sessionId, repoPath, checkId, unattended } = params;
    const { files } = session;
    const command = findRepo(this.#machine.home, repoPath)?.check;
    const lookedAt = Date.now();
    const mustLook = command && unattended && readJson(files.check, Started)?.id !== checkId;
    const untouchedAt = mustLook && (await isUntouched(this.#machine, session)) ? lookedAt : undefined;
    if (session.status(await session.observe()).activity !== 'idle') {
      this.stop(sessionId);
      return { state: 'busy' };
    }
    if (!command) return { state: 'none' };
    const known = readJson(files.check, Started);
    const isKnown = known?.id === checkId && (isRunning(known.process) || resultOf(files, checkId));
    const started = isKnown ? known : this.#start(session, { id: checkId, untouchedAt }, command);
    const { process } = started;

    const deadline = performance.now() + ANSWER_WITHIN_MS;
    while (isRunning(process)) {
      if (performance.now() > deadline) return { state: 'running' };
      await sleep(POLL_MS);
    }
    if (readJson(files.check, Started)?.process.pid !== process.pid) return { state: 'busy' };
    const result = resultOf(files, checkId);
    if (!result) throw new Failure('unavailable', 'It left no result: it was killed, or the disk is full. Try again.');
    if ('failure' in result) throw new Failure('launch_failed', result.failure);
    if (started.untouchedAt) noteCheckedAlone(session, started.untouchedAt);
    return { state: 'finished', command: result.command, exitCode: result.exitCode, output: result.output };
  }

  stop(sessionId: string): void {
    const files = sessionFiles(this.#machine.home, sessionId);
    const known = readJson(files.check, Started);
    if (known) signalProcess(known.process, 'SIGTERM');
    for (const file of [files.check, files.checkResult]) rmSync(file, { force: true });
  }

  #start(session: Session, { id, untouchedAt }: Omit<Started, 'process'>, command: string): Started {
    const { record, files } = session;
    const { runtime } = this.#machine;
    this.stop(record.id);
    runtime.install();
    // Marked as the session's, so that stopping the session ends it even if this daemon has gone.
    const mark = { [SESSION_VARIABLE]: record.id };
    const env = { ...this.#machine.env, ...mark, CI: '1', NO_COLOR: '1', TERM: 'dumb' };
    const spec: CheckSpec = { id, command, cwd: session.place().cwd, env, resultFile: files.checkResult };
    const child = spawn(runtime.node.find(), [join(runtime.folder, 'check.cjs')], {
      cwd: '/',
      env: mark,
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    // Either shows as a check that left no result.
    for (const part of [child, child.stdin]) part.on('error', () => child.kill());
    child.unref();
    try {
      const started = { id, untouchedAt, process: identify(child.pid ?? 0) };
      replaceFile(files.check, JSON.stringify(started));
      child.stdin.write(JSON.stringify(spec));
      return started;
    } finally {
      child.stdin.end();
    }
  }
}
