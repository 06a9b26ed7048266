import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { findEmbeddedPostgres, startEmbeddedPostgres } from '@farhand/db/embedded';
import { Api } from './api.ts';
import { type CliOptions, CliProcess, type Env, runCli, scratchEnv, scratchFolder } from './cli.ts';

export const SIGN_IN_LINK = /http\S+\/sign-in#code=\S+(?=\n)/;

/** A scratch home for `farhand up`, with its own embedded Postgres, and a folder named `project` to run it in. */
export class UpHome {
  readonly dir = scratchFolder();
  readonly project = join(this.dir, 'project');
  readonly env: Env;
  readonly home: string;
  private readonly options: CliOptions;
  private readonly started: CliProcess[] = [];

  constructor(options: CliOptions = {}) {
    this.env = scratchEnv(this.dir, { FARHAND_PORT: '0', ...options.env });
    this.home = String(this.env.FARHAND_HOME);
    this.options = { cwd: this.project, ...options, env: this.env };
    mkdirSync(this.project);
  }

  cli(args: string[], env?: Env) {
    return runCli(args, { ...this.options, env: { ...this.env, ...env } });
  }

  spawn(args: string[], env?: Env): CliProcess {
    const started = new CliProcess(args, { ...this.options, env: { ...this.env, ...env } });
    this.started.push(started);
    return started;
  }

  /** Resolves once the banner is out. */
  async up(env?: Env): Promise<{ process: CliProcess; link: string; api: Api }> {
    const process = this.spawn(['up'], env);
    const [link] = await process.waitFor(SIGN_IN_LINK);
    const { url, token } = JSON.parse(readFileSync(join(this.home, 'runner/pairing.json'), 'utf8'));
    return { process, link, api: new Api(url, token) };
  }

  async close(): Promise<void> {
    await Promise.all(this.started.map((started) => started.stop()));
    await this.cli(['runner', 'stop-sessions']);
    const postgresDir = join(this.home, 'server/postgres');
    if (await findEmbeddedPostgres(postgresDir)) await (await startEmbeddedPostgres(postgresDir)).stop();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
