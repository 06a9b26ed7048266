import type { Socket } from 'node:net';
import { Failure, type Port, type PortTarget, type SessionFolder } from '@farhand/protocol';
import { findWorkspaceRoot } from '../files/workspace-root.ts';
import { system } from '../os/listeners/index.ts';
import { isThisMachine } from '../os/loopback.ts';
import { folderOf } from '../review/session-folder.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { readPairing } from '../state/pairing.ts';
import { addressOf, serverHostsWith } from '../state/server-addresses.ts';
import { owningRepo } from '../workspaces/inside.ts';
import { findRepo, requireRepo } from '../workspaces/repos.ts';
import { addressesOf } from './addresses.ts';
import { commandName } from './command-name.ts';
import { connectToFirst, nothingListens } from './connect.ts';
import { type OwnedListener, type Owner, Owners } from './owners.ts';
import { RecentResults } from './recent-results.ts';

/** Finding a workspace runs git, and finding a host may ask DNS. Neither changes from one connection to the next. */
const KEEP_MS = 30_000;

interface Workspace {
  root: string;
  /** The ports that the owner listed for its repo. */
  listed: number[];
}

/** One port's listeners, as one workspace may use them. */
interface Offer {
  /** The workspace's own. */
  own: OwnedListener[];
  /** Where only those can answer. */
  addresses: string[];
}

/** Decides which of this machine's ports a workspace may reach. It does nothing until it is asked. */
export class WorkspacePorts {
  readonly #registry: SessionRegistry;
  readonly #owners: Owners;
  readonly #roots = new RecentResults<string>(KEEP_MS);
  readonly #isHere = new RecentResults<boolean>(KEEP_MS);

  constructor(registry: SessionRegistry) {
    this.#registry = registry;
    this.#owners = new Owners(system, () => {
      const running = new Map(registry.running().map((each) => [each.record.id, each.history().program?.pid]));
      return new Map(registry.ids().map((id) => [id, running.get(id)]));
    });
  }

  async list(folder: SessionFolder): Promise<Port[]> {
    const { root, listed } = await this.#workspace(folder);
    const listeners = await this.#owners.listeners();
    const ports = new Set([...listed, ...listeners.flatMap(({ owner, port }) => (owner ? port : []))]);
    const items: Port[] = [];
    for (const port of [...ports].sort((a, b) => a - b)) {
      const onPort = listeners.filter((each) => each.port === port);
      const { own, addresses } = await this.#offer(root, onPort);
      const owner = addresses.length > 0 ? own[0]?.owner : undefined;
      if ((!owner && !listed.includes(port)) || (await this.#isFarhands(port))) continue;
      items.push({ port, command: owner ? commandName(await system.commandLine(owner.pid)) : null });
    }
    return items;
  }

  async connect({ port, ...folder }: PortTarget): Promise<Socket> {
    const { root, listed } = await this.#workspace(folder);
    if (await this.#isFarhands(port))
      throw new Failure('forbidden', `Port ${port} is Farhand's own, so it is never opened. Use another port.`);

    let listeners = await this.#owners.listeners({ port });
    if (!listed.includes(port) && listeners.some(({ owner }) => !owner))
      listeners = await this.#owners.listeners({ port, afresh: true });
    const { own, addresses } = await this.#offer(root, listeners);
    if (addresses.length > 0) return connectToFirst(addresses, port);
    // A port that Docker publishes, or another user's on macOS, may have no socket that can be seen.
    if (listed.includes(port))
      return connectToFirst([...new Set(['127.0.0.1', '::1', ...addressesOf(listeners, () => true)])], port);

    if (listeners.length === 0) throw nothingListens(port);
    if (own.length === listeners.length) {
      const cause = `The program on port ${port} listens only on ${own[0]?.address}.`;
      throw new Failure('forbidden', `${cause} Make it listen on localhost.`);
    }
    const remedy = `Run it in a session's foreground, or allow it on that machine with \`farhand repo add PATH --ports ${port}\`.`;
    const cause = `Port ${port} belongs to a program outside this workspace, or to one that has detached itself.`;
    throw new Failure('forbidden', `${cause} ${remedy}`);
  }

  /** For a session that this machine knows, its record counts, and not what the server says of it. */
  async #workspace(named: SessionFolder): Promise<Workspace> {
    const { home } = this.#registry.machine;
    const session = this.#registry.find(named.sessionId);
    const folder = session ? { ...folderOf(this.#registry, session), cwd: session.place().cwd } : named;
    if (!session) requireRepo(home, folder.repoPath);
    const root = await this.#rootOf(folder);
    return { root, listed: (session ? findRepo(home, folder.repoPath) : owningRepo(home, root))?.ports ?? [] };
  }

  #rootOf(folder: SessionFolder): Promise<string> {
    const key = JSON.stringify([folder.sessionId, folder.repoPath, folder.cwd]);
    return this.#roots.get(key, async () => (await findWorkspaceRoot(this.#registry, folder)).root);
  }

  /** Also if it has ended, since a server that it left running is still the workspace's. */
  async #runsIn(root: string, sessionId: string): Promise<boolean> {
    const session = this.#registry.find(sessionId);
    if (!session) return false;
    try {
      return root === (await this.#rootOf({ ...folderOf(this.#registry, session), cwd: session.place().cwd }));
    } catch (error) {
      // Its folder has gone, or it has moved to one that is no workspace.
      if (error instanceof Failure && error.code !== 'busy') return false;
      throw error;
    }
  }

  /** An agent's own port controls it. Only what it starts is the workspace's. */
  async #isAgent({ sessionId, pid }: Owner): Promise<boolean> {
    const session = this.#registry.find(sessionId);
    if (!session?.engine.agent) return false;
    if (!session.engine.supports.terminal && session.history().program?.pid === pid) return true;
    // The session's program may be only a launcher, as npm's `codex` is.
    return commandName(await system.commandLine(pid)) === session.engine.name;
  }

  async #offer(root: string, listeners: OwnedListener[]): Promise<Offer> {
    const own: OwnedListener[] = [];
    for (const each of listeners) {
      if (each.owner && !(await this.#isAgent(each.owner)) && (await this.#runsIn(root, each.owner.sessionId)))
        own.push(each);
    }
    return { own, addresses: addressesOf(listeners, (each) => own.includes(each)) };
  }

  async #isFarhands(port: number): Promise<boolean> {
    const { home } = this.#registry.machine;
    const url = readPairing(home)?.url;
    const paired = url ? addressOf(url) : undefined;
    for (const host of [...serverHostsWith(home, port), ...(paired?.port === port ? [paired.host] : [])])
      if (await this.#isHere.get(host, () => isThisMachine(host))) return true;
    return false;
  }
}

const byRegistry = new WeakMap<SessionRegistry, WorkspacePorts>();

/** One for each daemon, which outlasts its links. */
export function portsOf(registry: SessionRegistry): WorkspacePorts {
  const ports = byRegistry.get(registry) ?? new WorkspacePorts(registry);
  byRegistry.set(registry, ports);
  return ports;
}
