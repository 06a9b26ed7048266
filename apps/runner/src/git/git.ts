import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { Failure, MASK, maskSecrets } from '@farhand/protocol';
import { type Environment, startChild } from '../os/child.ts';
import { signalGroup } from '../os/signals.ts';

const READ_LIMIT_MS = 30_000;
/** A hook may run a whole test suite, and a large repository is slow to check out. */
export const WRITE_LIMIT_MS = 10 * 60 * 1000;
/** The whole daemon waits for a command that is run with `textSync`. */
const SYNC_LIMIT_MS = 3000;
/** Git removes its lock files when asked to end, and cannot when killed. */
const GRACE_MS = 3000;
const MAX_OUTPUT_BYTES = 64 * 2 ** 20;
/** How much of the end of an error is kept. A hook prints its result last. */
const KEPT_CHARACTERS = 4000;

/** Git gets no terminal either, so whatever would ask for a password fails at once. */
const NEVER_ASK = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
  TERM: 'dumb',
};
/** Set if the daemon was started from a git hook. They would aim every command at that repository. */
const REPOSITORY_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|DIFF_OPTS|\w+_PATHSPECS)$/;

export interface GitOptions {
  input?: string | Buffer;
  /** In place of `input`: its input stays open until this aborts, or the daemon dies. */
  closeInput?: AbortSignal;
  env?: Environment;
  limitMs?: number;
  /** An exit code that is an answer and not a refusal. */
  allowCode?: number;
  /** Takes the output as it comes, which is then not kept. */
  onOutput?(chunk: Buffer): void;
}

/** A token may stand alone before the `@`, where nothing marks it as a password. */
const URL_LOGIN = /(https?:\/\/)[^\s/]+@/gi;

/** Git ran and exited with an error. The message is its output. */
export class GitRefusal extends Failure {
  constructor(stderr: string) {
    const text = stripVTControlCharacters(stderr).replace(URL_LOGIN, `$1${MASK}@`);
    super('conflict', maskSecrets(text).trim().slice(-KEPT_CHARACTERS));
  }
}

/** The person's own git, in one folder. */
export class Git {
  readonly folder: string;
  readonly #env: Environment;
  readonly #limitMs: number;

  constructor(folder: string, env: Environment, limitMs: number = READ_LIMIT_MS) {
    this.#limitMs = limitMs;
    this.folder = folder;
    this.#env = {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLE.test(name))),
      ...NEVER_ASK,
    };
  }

  /** In another folder, named from this one or in full. */
  inside(subfolder: string): Git {
    return new Git(resolve(this.folder, subfolder), this.#env, this.#limitMs);
  }

  /** The same folder, with these variables set for every command. */
  using(env: Environment): Git {
    return new Git(this.folder, { ...this.#env, ...env }, this.#limitMs);
  }

  run(args: string[], options?: GitOptions): Promise<Buffer> {
    return this.#start('git', args, options);
  }

  /** For git commands that must all run, even if the daemon dies among them. */
  script(text: string, args: string[], options?: GitOptions): Promise<Buffer> {
    return this.#start('/bin/sh', ['-c', text, 'git', ...args], options);
  }

  async #start(program: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
    const { input, closeInput, env, limitMs = this.#limitMs, allowCode, onOutput } = options;
    const child = startChild(program, args, {
      cwd: this.folder,
      env: { ...this.#env, ...env },
      limitMs: limitMs + GRACE_MS,
    });
    let wasStopped = false;
    const limit = setTimeout(() => {
      wasStopped = true;
      // Signal the whole process group, so that its hooks end too.
      signalGroup(child.process, 'SIGTERM');
    }, limitMs);
    const output: Buffer[] = [];
    let bytes = 0;
    let stderr = '';
    function keep(chunk: Buffer): void {
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) child.kill();
      else output.push(chunk);
    }
    child.process.stdout.on('data', onOutput ?? keep);
    child.process.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-4 * KEPT_CHARACTERS);
    });
    if (closeInput && !closeInput.aborted) closeInput.addEventListener('abort', () => child.process.stdin.end());
    else child.process.stdin.end(input);
    const code = await child.exited
      .catch((cause: Error) => {
        throw new Failure('conflict', `Git did not start on that machine (${cause.message}). Install it there.`);
      })
      .finally(() => clearTimeout(limit));
    if (bytes > MAX_OUTPUT_BYTES)
      throw new Failure('too_large', 'Too many files have changed to list. Add generated folders to .gitignore.');
    if (code === null || (wasStopped && code !== 0))
      throw new Failure('unavailable', `Git was stopped after ${limitMs / 1000} s. Try it in a terminal.`);
    if (code !== 0 && code !== allowCode)
      throw new GitRefusal(`${Buffer.concat(output)}${stderr}`.trim() || `Git exited with code ${code}.`);
    return Buffer.concat(output);
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).toString().replace(/\n$/, '');
  }

  /** For a caller that must not await. It gives whatever git printed, even if git failed. */
  textSync(args: string[]): string {
    const options = { cwd: this.folder, env: this.#env, encoding: 'utf8', timeout: SYNC_LIMIT_MS } as const;
    return spawnSync('git', args, options).stdout ?? '';
  }

  /** As `text`, but undefined if git refuses. */
  find(...args: string[]): Promise<string | undefined> {
    return this.text(args).catch((error: unknown) => {
      if (error instanceof GitRefusal) return undefined;
      throw error;
    });
  }

  commitOf(revision: string): Promise<string | undefined> {
    return this.find('rev-parse', '--quiet', '--verify', `${revision}^{commit}`);
  }

  /** The id that an empty tree or file has, which depends on the repository's hash. */
  empty(type: 'tree' | 'blob'): Promise<string> {
    return this.text(['hash-object', '-t', type, '--stdin']);
  }
}

/** For `catch`: puts `outcome`, which says what was not done, before git's own message. */
export function explainRefusal(outcome: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof GitRefusal ? new Failure('conflict', `${outcome} Git said:\n${error.message}`) : error;
  };
}
