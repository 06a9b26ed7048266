import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { BASH } from './platform.ts';
import { until } from './wait.ts';

export const BIN = fileURLToPath(new URL('../../bin/farhand.js', import.meta.url));

export type Env = Record<string, string | undefined>;
export type CliOptions = { env?: Env; cwd?: string; input?: string; bin?: string; uid?: number; node?: string[] };
export type CliResult = { code: number | null; stdout: string; stderr: string };

/** A server sweeps as it starts and then not during a test, so a wake-up that is lost fails the test that waits for it. */
export const NO_SWEEP = { FARHAND_SWEEP_SECONDS: process.env.FARHAND_TEST_SWEEP_SECONDS ?? '3600' };
/** For a test of what the sweep does. */
export const QUICK_SWEEP = { FARHAND_SWEEP_SECONDS: '0.5' };
/** A port that nothing listens on, so that a test reaches a chat app only by naming its stand-in. */
export const NO_CHAT_APPS = {
  FARHAND_SLACK_API_URL: 'http://127.0.0.1:2',
  FARHAND_TELEGRAM_API_URL: 'http://127.0.0.1:2',
};

export function scratchFolder(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), 'farhand-test-')));
}

/** An environment made from nothing, whose homes are under `dir`. */
export function scratchEnv(dir: string, extra: Env = {}): Env {
  const HOME = join(dir, 'user');
  mkdirSync(HOME, { recursive: true });
  // Node's own folder may hold globally installed agents, so only Node itself is offered.
  const bin = join(dir, 'bin');
  if (mkdirSync(bin, { recursive: true })) symlinkSync(process.execPath, join(bin, 'node'));
  const PATH = [bin, '/usr/bin', '/bin'].join(delimiter);
  // A test's agent must not reach this machine's own power management.
  const own = { FARHAND_HOME: join(dir, 'farhand'), FARHAND_KEEP_AWAKE: '0' };
  return {
    HOME,
    PATH,
    SHELL: BASH,
    LANG: 'C.UTF-8',
    BROWSER: 'none',
    ...own,
    ...NO_SWEEP,
    ...NO_CHAT_APPS,
    ...extra,
  };
}

/** Farhand's default home for this user, named as `farhand up` names it to the daemon. Its path has a space on any system. */
export function defaultHomeEnv(HOME: string): Env {
  const XDG_DATA_HOME = join(HOME, 'Library/Application Support');
  return { HOME, XDG_DATA_HOME, FARHAND_HOME: join(XDG_DATA_HOME, 'farhand') };
}

/** The built `farhand`, leading a process group of its own as it would in a terminal. */
export class CliProcess {
  readonly child: ChildProcess;
  readonly exited: Promise<CliResult>;
  stdout = '';
  stderr = '';
  running = true;

  constructor(
    args: string[],
    { env = {}, cwd = tmpdir(), input, bin = BIN, uid, node = [process.execPath] }: CliOptions,
  ) {
    this.child = spawn(node[0], [...node.slice(1), bin, ...args], { env, cwd, uid, gid: uid, detached: true });
    for (const stream of ['stdout', 'stderr'] as const) {
      this.child[stream]?.setEncoding('utf8').on('data', (text) => {
        this[stream] += text;
      });
    }
    // A command may rightly exit before it has read all of its input.
    this.child.stdin?.on('error', () => {}).end(input);
    this.exited = once(this.child, 'close').then(([code]) => {
      this.running = false;
      return { code, stdout: this.stdout, stderr: this.stderr };
    });
  }

  /** Waits for standard output to match, and fails at once if the process exits first. */
  waitFor(pattern: RegExp): Promise<RegExpMatchArray> {
    return until(`${pattern} from farhand`, () => {
      const match = this.stdout.match(pattern);
      if (!match && !this.running) throw new Error(`farhand exited before ${pattern}:\n${this.stdout}${this.stderr}`);
      return match;
    });
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<CliResult> {
    this.child.kill(signal);
    // A process that a test has frozen must wake to act on it.
    this.child.kill('SIGCONT');
    return this.exited;
  }

  /** Signals the whole process group, as a terminal does. */
  ctrlC(): Promise<CliResult> {
    process.kill(-Number(this.child.pid), 'SIGINT');
    return this.exited;
  }
}

export function runCli(args: string[], options: CliOptions): Promise<CliResult> {
  return new CliProcess(args, options).exited;
}

/** The `--json` output of a command that must succeed. */
export async function cliJson(args: string[], options: CliOptions) {
  const { code, stdout, stderr } = await runCli([...args, '--json'], options);
  if (code !== 0) throw new Error(`farhand ${args[0]} failed: ${stderr}`);
  return JSON.parse(stdout);
}

/** A failure is one line on standard error, and a non-zero exit. */
export function expectFailure({ code, stderr }: CliResult, line: RegExp): void {
  expect(stderr).toMatch(/^farhand: .+\n$/);
  expect(stderr).toMatch(line);
  expect(code).toBe(1);
}
