import { Failure } from '@farhand/protocol';
import pLimit from 'p-limit';
import type { z } from 'zod';
import { type Environment, startChild } from '../os/child.ts';
import { hasCode } from '../os/files.ts';
import { forgeText } from './text.ts';

const LIMIT_MS = 20_000;
/** For all the requests of one task. It is within the server's deadline, after which that would blame the machine. */
const TASK_LIMIT_MS = 35_000;
/** For the whole machine, since anyone who may see a session can ask for its pull request. */
const inTurn = pLimit(16);
/** Of a longer answer, which only a log is, the end is kept. */
const KEPT_CHARACTERS = 8 * 2 ** 20;
const MAX_ERROR_CHARACTERS = 600;
const ALLOW_COLOURS = '--allow-escape-sequences';

/** gh must print plain JSON, ask nothing, and log no request. */
const QUIET = { GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1', NO_COLOR: '1' };
const LOUD = ['GH_DEBUG', 'DEBUG', 'GH_FORCE_TTY', 'CLICOLOR_FORCE'];
/** gh would send these to any host but github.com, and so to another forge. */
const ENTERPRISE_TOKENS = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];

/** Farhand cannot reach this branch's pull requests. The message says what would let it. */
export class NoForge extends Failure {
  constructor(message: string) {
    super('conflict', message);
  }
}

/** GitHub answered with an error. */
export class ForgeRefusal extends Failure {
  readonly httpStatus: number;

  constructor(httpStatus: number, words: string) {
    super('conflict', `GitHub said: ${words}`);
    this.httpStatus = httpStatus;
  }
}

type Outcome = { code: number; stdout: string; stderr: string };

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** gh prints "Validation Failed", and leaves the reason in the body. */
function reasonsIn(body: string): string[] {
  const { errors } = Object(parseJson(body));
  if (!Array.isArray(errors)) return [];
  return errors.map((error) => error?.message ?? (error?.field ? `The ${error.field} is ${error.code}.` : ''));
}

/** The person's own gh, for one host and one task. */
export class Gh {
  readonly host: string;
  readonly #folder: string;
  readonly #env: Environment;
  readonly #deadline = performance.now() + TASK_LIMIT_MS;

  constructor(host: string, folder: string, env: Environment) {
    this.host = host;
    this.#folder = folder;
    const withheld = env.GH_HOST?.toLowerCase() === host ? LOUD : [...LOUD, ...ENTERPRISE_TOKENS];
    this.#env = { ...Object.fromEntries(Object.entries(env).filter(([name]) => !withheld.includes(name))), ...QUIET };
  }

  #run(args: string[], input?: string): Promise<Outcome> {
    return inTurn(() => this.#runNow(args, input));
  }

  #tooSlow(): Failure {
    return new Failure('unavailable', `${this.host} was too slow to answer gh. Try again later.`);
  }

  async #runNow(args: string[], input?: string): Promise<Outcome> {
    const limitMs = Math.min(LIMIT_MS, this.#deadline - performance.now());
    if (limitMs <= 0) throw this.#tooSlow();
    const child = startChild('gh', args, { cwd: this.#folder, env: this.#env, limitMs });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const)
      child.process[stream].setEncoding('utf8').on('data', (text: string) => {
        output[stream] += text;
        if (output[stream].length > 2 * KEPT_CHARACTERS) output[stream] = output[stream].slice(-KEPT_CHARACTERS);
      });
    child.process.stdin.end(input);
    const code = await child.exited.catch((cause: Error) => {
      if (!hasCode(cause, 'ENOENT'))
        throw new Failure('unavailable', `gh did not start on the machine (${cause.message}).`);
      throw new NoForge(
        "GitHub's `gh` is not installed on the machine. For a repo on GitHub, install it and run `gh auth login` there, to open pull requests and see their checks here.",
      );
    });
    if (code === null) throw this.#tooSlow();
    return { code, ...output };
  }

  /** It makes no request, so a host that is not GitHub's hears nothing. */
  async isSignedIn(): Promise<boolean> {
    return (await this.#run(['auth', 'token', `--hostname=${this.host}`])).code === 0;
  }

  /** With a `body`, a POST. That goes on standard input, since other users can read a process's arguments. */
  async text(path: string, body?: object): Promise<string> {
    const args = ['api', `--hostname=${this.host}`, ...(body ? ['--method=POST', '--input=-'] : []), path];
    const first = await this.#run(args, JSON.stringify(body));
    // A newer gh prints a coloured log only with this flag, and an older one does not know the flag.
    const needsFlag = !body && first.code !== 0 && first.stderr.includes(ALLOW_COLOURS);
    const { code, stdout, stderr } = needsFlag ? await this.#run([...args, ALLOW_COLOURS]) : first;
    if (code === 0) return stdout;
    const words = forgeText([stderr.replace(/^gh: /, '').trim(), ...reasonsIn(stdout)].join(' '), MAX_ERROR_CHARACTERS);
    const status = Number(/\bHTTP (\d{3})\b/.exec(stderr)?.[1]);
    if (status === 401)
      throw new NoForge(`${this.host} no longer accepts gh's sign-in. Run \`gh auth login\` on the machine.`);
    throw status
      ? new ForgeRefusal(status, words)
      : new Failure('unavailable', `gh could not reach ${this.host}: ${words}`);
  }

  async json<Value>(shape: z.ZodType<Value>, path: string, body?: object): Promise<Value> {
    const answer = shape.safeParse(parseJson(await this.text(path, body)));
    if (answer.success) return answer.data;
    throw new Failure('unavailable', `${this.host} gave an answer for ${path} that Farhand cannot read.`);
  }

  /** A list's items, from at most `maxPages` pages. */
  async list<Item>(page: z.ZodType<Item[]>, path: string, maxPages: number): Promise<{ items: Item[]; more: boolean }> {
    const size = 100;
    const items: Item[] = [];
    for (let number = 1; number <= maxPages; number++) {
      const next = await this.json(page, `${path}?per_page=${size}&page=${number}`);
      items.push(...next);
      if (next.length < size) return { items, more: false };
    }
    return { items, more: true };
  }
}
