import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from '@farhand/protocol';
import { beforeEach } from 'vitest';
import { Api } from './api.ts';
import { CliProcess, cliJson, type Env, runCli, scratchEnv, scratchFolder } from './cli.ts';
import { createDatabase, type TestDatabase } from './database.ts';
import { Machine, type RepoOptions } from './machine.ts';
import { until } from './wait.ts';

const LOG_TAIL_LINES = 40;

export type Org = { orgId: string; userId: string; token: string; api: Api };
export type StackOptions = { serverEnv?: Env; runnerEnv?: Env; repos?: RepoOptions[] };
/** `url` is the address that the machine dials, such as a proxy's. */
export type MachineOptions = { name?: string; org?: Org; url?: string; env?: Env; repos?: RepoOptions[] };

const openStacks = new Set<Stack>();

beforeEach(({ onTestFailed }) => {
  onTestFailed(() => {
    for (const stack of openStacks) stack.printLogs();
  });
});

/** A server, an org and a paired machine, as real processes of the built CLI. */
export class Stack {
  readonly dir = scratchFolder();
  readonly database: TestDatabase;
  /** Changes apply to the next `startServer()`. */
  readonly serverEnv: Env;
  readonly machines: Machine[] = [];
  url = '';
  server!: CliProcess;
  /** The first org, its owner's client, the first machine, and that machine's repos. */
  org!: Org;
  api!: Api;
  machine!: Machine;
  repos!: Repo[];
  repo!: Repo;
  private orgCount = 0;

  constructor(database: TestDatabase, serverEnv?: Env) {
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
    this.server = new CliProcess(['server'], { env: this.serverEnv });
    const [line] = await this.server.waitFor(/^.*Farhand is serving.*\n/m);
    this.url = JSON.parse(line).localUrl;
    this.serverEnv.FARHAND_PORT = new URL(this.url).port;
  }

  stopServer = () => this.server.stop();
  killServer = () => this.server.stop('SIGKILL');
  startRunner = () => this.machine.startRunner();
  stopRunner = () => this.machine.stopRunner();
  killRunner = () => this.machine.killRunner();
  addRepo = (options: RepoOptions) => this.machine.addRepo(options);
  /** Runs a command on the first machine. */
  cli: Machine['cli'] = (args, options) => this.machine.cli(args, options);
  /** Runs a command with the server's environment. */
  serverCli = (args: string[]) => runCli(args, { env: this.serverEnv });

  async addOrg(): Promise<Org> {
    const name = `org${++this.orgCount}`;
    const org = await cliJson(['admin', 'create-org', name, '--owner', `owner@${name}.example`], {
      env: this.serverEnv,
    });
    return { ...org, api: new Api(this.url, org.token) };
  }

  /** Another member of the first org. */
  async addMember(name: string, role = 'member'): Promise<Org> {
    const args = ['admin', 'add-member', this.org.orgId, '--email', `${name}@org1.example`, '--role', role];
    const member = await cliJson(args, { env: this.serverEnv });
    return { ...member, orgId: this.org.orgId, api: new Api(this.url, member.token) };
  }

  /** Resolves once the machine is online. */
  async addMachine({ name, org = this.org, url = this.url, env, repos = [] }: MachineOptions = {}): Promise<Machine> {
    const label = `machine${this.machines.length + 1}`;
    const machine = new Machine(join(this.dir, label), org.api, env);
    this.machines.push(machine);
    await Promise.all([machine.login(url, name ?? label), ...repos.map((repo) => machine.registerRepo(repo))]);
    await machine.startRunner();
    return machine;
  }

  /** Resolves once a statement that is `like` this waits for a lock, such as one that the test holds. */
  async untilBlocked(like = '%'): Promise<void> {
    await until('a statement to wait for a lock', async () => {
      const waiting = await this.sql`select from pg_stat_activity
        where datname = current_database() and wait_event_type = 'Lock' and query like ${like}`;
      return waiting.length > 0;
    });
  }

  printLogs(): void {
    const logs = [this.server.stdout + this.server.stderr, ...this.machines.map((machine) => machine.logs())];
    for (const [index, log] of logs.entries()) {
      const tail = log.trimEnd().split('\n').slice(-LOG_TAIL_LINES).join('\n');
      console.error(`--- ${index === 0 ? 'server' : `machine${index}`} ---\n${tail}`);
    }
  }

  /** Ends every process, session hosts included, and removes every file. */
  async close(): Promise<void> {
    openStacks.delete(this);
    await Promise.all([this.killServer(), ...this.machines.map((machine) => machine.close())]);
    await this.database.drop();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** By default the machine has one git repo, `demo`, whose engine is the shell. */
export async function startStack({
  serverEnv,
  runnerEnv,
  repos = [{ name: 'demo' }],
}: StackOptions = {}): Promise<Stack> {
  const stack = new Stack(await createDatabase(), serverEnv);
  openStacks.add(stack);
  try {
    await stack.startServer();
    stack.org = await stack.addOrg();
    stack.api = stack.org.api;
    stack.machine = await stack.addMachine({ env: runnerEnv, repos });
    stack.repos = await Promise.all(repos.map(({ name }) => stack.machine.listedRepo(name)));
    stack.repo = stack.repos[0] as Repo;
    return stack;
  } catch (error) {
    stack.printLogs();
    await stack.close();
    throw error;
  }
}
