import { text } from 'node:stream/consumers';
import { Failure, maskSecrets } from '@farhand/protocol';
import type { Environment } from '../engines/environment.ts';
import { startChild } from '../processes/child.ts';

/** A checkout of a large repository, with its hooks. */
const GIT_LIMIT_MS = 10 * 60 * 1000;
const QUOTED_CHARACTERS = 600;

/** Git, in one folder. */
export class Git {
  readonly #cwd: string;
  readonly #env: Environment;

  constructor(cwd: string, env: Environment) {
    this.#cwd = cwd;
    this.#env = { ...env, LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' };
  }

  async run(...args: string[]): Promise<{ ok: boolean; output: string; complaint: string }> {
    const { process, exited } = startChild('git', args, { cwd: this.#cwd, env: this.#env, limitMs: GIT_LIMIT_MS });
    process.stdin.end();
    const [code, output, errors] = await Promise.all([exited, text(process.stdout), text(process.stderr)]).catch(
      (cause: Error) => {
        throw new Failure('unavailable', `git did not start (${cause.message}). Install it on that machine.`, {
          cause,
        });
      },
    );
    const complaint = maskSecrets(errors).replace(/\s+/g, ' ').trim().slice(-QUOTED_CHARACTERS);
    return { ok: code === 0, output: output.trimEnd(), complaint };
  }

  async has(revision: string): Promise<boolean> {
    return (await this.run('rev-parse', '--verify', '--quiet', revision)).ok;
  }

  /** Its output. If it fails, so does this, in git's own words. */
  async must(...args: string[]): Promise<string> {
    const { ok, output, complaint } = await this.run(...args);
    if (!ok) throw new Failure('conflict', `git ${args[0]} failed in ${this.#cwd}: ${complaint}`);
    return output;
  }
}
