import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { CliProcess, type Env, runCli, scratchEnv } from './cli.ts';
import { createDatabase, type TestDatabase } from './database.ts';
import { Tenant, type TenantOptions } from './tenant.ts';
import { until } from './wait.ts';

/** For `untilBlocked`. Postgres shows only a statement's first 1,024 bytes, which here are a session's columns. */
export const SESSION_LOCK = 'select "sessions"."id", %';

export type StackOptions = TenantOptions & { serverEnv?: Env };

/** A tenant with a server and a database of its own, for a test that configures, stops or looks inside them. */
export class Stack extends Tenant {
  readonly database: TestDatabase;
  /** Changes apply to the next `startServer()`. */
  readonly serverEnv: Env;
  server!: CliProcess;
  /** The executable that the next server runs from, if not this checkout's. */
  serverBin: string | undefined;

  constructor(database: TestDatabase, serverEnv?: Env) {
    super(database.url);
    this.database = database;
    this.serverEnv = scratchEnv(join(this.dir, 'server'), {
      DATABASE_URL: database.url,
      FARHAND_PORT: '0',
      ...serverEnv,
    });
  }

  get sql() {
    return this.database.sql;
  }

  /** Takes a free port the first time, and the same one after that. */
  async startServer(): Promise<void> {
    this.server = new CliProcess(['server'], { env: this.serverEnv, bin: this.serverBin });
    const [line] = await this.server.waitFor(/^.*Farhand is serving.*\n/m);
    this.url = JSON.parse(line).localUrl;
    this.serverEnv.FARHAND_PORT = new URL(this.url).port;
  }

  stopServer = () => this.server.stop();
  killServer = () => this.server.stop('SIGKILL');

  /** With these variables changed. It does not wait for a runner to come back. */
  async restartServer(env: Env = {}): Promise<void> {
    await this.stopServer();
    Object.assign(this.serverEnv, env);
    await this.startServer();
  }

  /** The same, and once more when the test ends, with the variables as they were. */
  async restartServerForTest(env: Env): Promise<void> {
    const before = Object.fromEntries(Object.keys(env).map((name) => [name, this.serverEnv[name]]));
    onTestFinished(() => this.restartServer(before));
    await this.restartServer(env);
  }

  /** Runs a command with the server's environment. */
  serverCli = (args: string[]) => runCli(args, { env: this.serverEnv });

  /** Resolves once a statement that is `like` this waits for a lock, such as one that the test holds. */
  async untilBlocked(like = '%'): Promise<void> {
    await until('a statement to wait for a lock', async () => {
      const waiting = await this.sql`select from pg_stat_activity
        where datname = current_database() and wait_event_type = 'Lock' and query like ${like}`;
      return waiting.length > 0;
    });
  }

  protected override serverLog(): string {
    return this.server.stdout + this.server.stderr;
  }

  override async close(): Promise<void> {
    await this.killServer();
    await super.close();
    await this.database.drop();
  }
}

export async function startStack({ serverEnv, ...options }: StackOptions = {}): Promise<Stack> {
  const stack = new Stack(await createDatabase(), serverEnv);
  return stack.open(() => stack.startServer(), options);
}
