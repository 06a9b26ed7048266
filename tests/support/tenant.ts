import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Repo } from '@farhand/protocol';
import { inject } from 'vitest';
import { asOperator, type Operator } from '../../apps/api/src/features/operator/operator.ts';
import { Api } from './api.ts';
import { type Env, scratchFolder } from './cli.ts';
import { Machine, type RepoOptions } from './machine.ts';

const LOG_TAIL_LINES = 40;
const MIGRATIONS = fileURLToPath(new URL('../../packages/db/migrations', import.meta.url));

export type Org = { orgId: string; userId: string; token: string; api: Api };
export type TenantOptions = { runnerEnv?: Env; runnerBin?: string; repos?: RepoOptions[] };
/** `url` is the address that the machine dials, such as a proxy's. */
export type MachineOptions = { name?: string; org?: Org; url?: string; env?: Env; bin?: string; repos?: RepoOptions[] };

export const openTenants = new Set<Tenant>();

/** An org and its machines, whose runners are real processes of the built CLI. */
export class Tenant {
  readonly dir = scratchFolder();
  readonly machines: Machine[] = [];
  url = '';
  /** The first org, its owner's client, the first machine, and that machine's repos. */
  org!: Org;
  api!: Api;
  machine!: Machine;
  repos!: Repo[];
  repo!: Repo;
  private readonly databaseUrl: string;
  private readonly domain: string;
  private orgCount = 0;

  /** Email addresses end in `domain`, since they are unique on a server. */
  constructor(databaseUrl: string, domain = 'example') {
    this.databaseUrl = databaseUrl;
    this.domain = domain;
  }

  startRunner = () => this.machine.startRunner();
  stopRunner = () => this.machine.stopRunner();
  killRunner = () => this.machine.killRunner();
  addRepo = (options: RepoOptions) => this.machine.addRepo(options);
  /** Runs a command on the first machine. */
  cli: Machine['cli'] = (args, options) => this.machine.cli(args, options);

  /** What `farhand admin` does, without the time that it takes to start. */
  private operate<Value>(work: (operator: Operator) => Promise<Value>): Promise<Value> {
    return asOperator(this.databaseUrl, MIGRATIONS, work);
  }

  async addOrg(): Promise<Org> {
    const name = `org${++this.orgCount}`;
    const org = await this.operate((operator) => operator.createOrg(name, `owner@${name}.${this.domain}`));
    return { ...org, api: new Api(this.url, org.token) };
  }

  /** Another member of the first org. */
  async addMember(name: string, role = 'member'): Promise<Org> {
    const { orgId } = this.org;
    const member = await this.operate((operator) => operator.addMember(orgId, `${name}@org1.${this.domain}`, role));
    return { ...member, orgId, api: new Api(this.url, member.token) };
  }

  /** Resolves once the machine is online. */
  async addMachine({ name, org = this.org, url, env, bin, repos = [] }: MachineOptions = {}): Promise<Machine> {
    const label = `machine${this.machines.length + 1}`;
    const machine = new Machine(join(this.dir, label), org.api, env);
    machine.bin = bin;
    this.machines.push(machine);
    await (url ? machine.login(url, name ?? label) : machine.pair(this.url, name ?? label));
    for (const repo of repos) machine.registerRepo(repo);
    await machine.startRunner();
    return machine;
  }

  /** Adds the first org and machine, once `reachServer` has set `url`. */
  async open(reachServer: () => unknown, options: TenantOptions): Promise<this> {
    const { runnerEnv, runnerBin, repos = [{ name: 'demo' }] } = options;
    openTenants.add(this);
    try {
      await reachServer();
      this.org = await this.addOrg();
      this.api = this.org.api;
      this.machine = await this.addMachine({ env: runnerEnv, bin: runnerBin, repos });
      this.repos = await Promise.all(repos.map(({ name }) => this.machine.listedRepo(name)));
      this.repo = this.repos[0] as Repo;
      return this;
    } catch (error) {
      this.printLogs();
      await this.close();
      throw error;
    }
  }

  protected serverLog(): string {
    return readFileSync(inject('sharedServer').logFile, 'utf8');
  }

  printLogs(): void {
    for (const [index, log] of [this.serverLog(), ...this.machines.map((machine) => machine.logs())].entries()) {
      const tail = log.trimEnd().split('\n').slice(-LOG_TAIL_LINES).join('\n');
      console.error(`--- ${index === 0 ? 'server' : `machine${index}`} ---\n${tail}`);
    }
  }

  /** Ends every process, session hosts included, and removes every file. */
  async close(): Promise<void> {
    openTenants.delete(this);
    await Promise.all(this.machines.map((machine) => machine.close()));
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A new org on the server that test files share. By default its machine has one git repo, `demo`, with the shell. */
export function startTenant(options: TenantOptions = {}): Promise<Tenant> {
  const { url, databaseUrl } = inject('sharedServer');
  const tenant = new Tenant(databaseUrl, `${randomUUID().slice(0, 8)}.example`);
  return tenant.open(() => Object.assign(tenant, { url }), options);
}
