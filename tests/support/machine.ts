import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from '@farhand/protocol';
import { stopSessions } from '../../apps/runner/src/local/without-daemon.ts';
import { savePairing } from '../../apps/runner/src/state/pairing.ts';
import { addRepo } from '../../apps/runner/src/workspaces/repos.ts';
import type { Api } from './api.ts';
import { type CliOptions, CliProcess, cliJson, type Env, runCli, scratchEnv } from './cli.ts';
import { until } from './wait.ts';

/** With no `path`, a scratch git repo of that name is made. */
export type RepoOptions = {
  name: string;
  path?: string;
  engine?: string;
  check?: string;
  setup?: string;
  mode?: string;
  modes?: string;
  ports?: string;
};

/** A home of its own, with the CLI and the runner that use it. */
export class Machine {
  readonly dir: string;
  /** Changes apply to the next process started. */
  readonly env: Env;
  readonly home: string;
  readonly api: Api;
  runnerId = '';
  /** The executable that the next daemon runs from, if not this checkout's. */
  bin: string | undefined;
  /** The daemon that was started last. */
  runner: CliProcess | undefined;

  constructor(dir: string, api: Api, env?: Env) {
    this.dir = dir;
    this.api = api;
    this.env = scratchEnv(dir, env);
    this.home = String(this.env.FARHAND_HOME);
    mkdirSync(this.home, { recursive: true, mode: 0o700 });
  }

  cli(args: string[], options: CliOptions = {}) {
    return runCli(args, { ...options, env: { ...this.env, ...options.env } });
  }

  async login(url: string, name: string): Promise<void> {
    const options = { env: this.env, input: this.api.token };
    this.runnerId = (await cliJson(['login', url, '--token', '-', '--name', name], options)).runnerId;
  }

  /** Leaves the machine as `login` does, without the time that it takes to start. */
  async pair(url: string, name: string): Promise<void> {
    const { runnerId, secret } = await this.api.call('POST /v1/runners', { body: { name } });
    savePairing(this.home, { runnerId, secret, url, token: this.api.token, name });
    this.runnerId = runnerId;
  }

  /** Registers a repo, without waiting for the server to hear of it. */
  registerRepo({ path, ...settings }: RepoOptions): void {
    addRepo(this.home, { engine: 'shell', ...settings, path: path ?? this.makeGitRepo(settings.name) }, this.env);
  }

  /** Registers a repo while the runner is online, and returns it as the server lists it. */
  async addRepo(options: RepoOptions): Promise<Repo> {
    this.registerRepo(options);
    return this.listedRepo(options.name);
  }

  listedRepo(name: string): Promise<Repo> {
    return until(`the server to list ${name}`, async () =>
      (await this.api.list('GET /v1/repos')).find((repo) => repo.runnerId === this.runnerId && repo.name === name),
    );
  }

  waitUntil(connectivity: string): Promise<unknown> {
    return until(`the runner to be ${connectivity}`, async () =>
      (await this.api.list('GET /v1/runners')).some(
        (one) => one.id === this.runnerId && one.connectivity === connectivity,
      ),
    );
  }

  /** Resolves once it is online, unless `wait` is false. */
  async startRunner({ wait = true } = {}): Promise<void> {
    this.runner = new CliProcess(['runner'], { env: this.env, bin: this.bin });
    if (!wait) return;
    await this.runner.waitFor(/^Online/m);
    await this.waitUntil('online');
  }

  /** Resolves once the process has exited; `waitUntil('offline')` waits for the server to notice. */
  stopRunner = () => this.runner?.stop();
  killRunner = () => this.runner?.stop('SIGKILL');

  logs(): string {
    const file = join(this.home, 'logs/runner.log');
    return (existsSync(file) ? readFileSync(file, 'utf8') : '') + (this.runner?.stderr ?? '');
  }

  async close(): Promise<void> {
    await this.killRunner();
    await stopSessions(this.home);
  }

  private makeGitRepo(name: string): string {
    const cwd = join(this.dir, 'repos', name);
    mkdirSync(cwd, { recursive: true });
    writeFileSync(join(cwd, 'README.md'), `# ${name}\n`);
    const git = (...args: string[]) => execFileSync('git', args, { cwd, env: this.env });
    git('init', '--quiet', '--initial-branch=main');
    git('add', '.');
    git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--quiet', '--message=Start');
    return cwd;
  }
}
