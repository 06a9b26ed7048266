import { coalesce } from '../os/coalesce.ts';
import type { Listener, RunningProcess, System } from '../os/listeners/index.ts';

/** A search can miss a process that forks and exits meanwhile, so a stranger's socket is looked at again while it is new. */
const MIN_RECHECK_MS = 2000;
const NEW_FOR_MS = 30_000;

export interface Owner {
  sessionId: string;
  pid: number;
}

export interface OwnedListener extends Listener {
  /** Undefined if no session's process has it. */
  owner: Owner | undefined;
}

/** The id of every session that the runner knows, and the pid of its program if that is running. */
export type SessionPrograms = () => Map<string, number | undefined>;

/**
 * A process belongs to the nearest session above it. The search stops at the daemon, which may itself have been
 * started from a session.
 */
function sessionsOfProcesses(processes: RunningProcess[], programs: ReturnType<SessionPrograms>): Map<number, string> {
  const byPid = new Map(processes.filter(({ pid }) => pid !== process.pid).map((row) => [row.pid, row]));
  const found = new Map<number, string>();
  for (const { pid, sessionId } of byPid.values()) if (sessionId && programs.has(sessionId)) found.set(pid, sessionId);
  for (const [sessionId, pid] of programs) if (pid && byPid.has(pid)) found.set(pid, sessionId);
  for (const [pid, sessionId] of found) {
    for (const row of byPid.values()) if (row.parent === pid && !found.has(row.pid)) found.set(row.pid, sessionId);
  }
  return found;
}

/**
 * Tells which session each listening socket belongs to. The sockets are read for every call, which is cheap. The search
 * through the processes is not, so its result is kept for as long as that very socket listens.
 */
export class Owners {
  readonly #system: System;
  readonly #programs: SessionPrograms;
  /** By socket id. */
  #known = new Map<string, { owner: Owner | undefined; firstAt: number; recheckAt: number }>();
  readonly #read = coalesce(() => this.#system.listeners());
  readonly #search = coalesce(() => this.#searchNow());

  constructor(system: System, programs: SessionPrograms) {
    this.#system = system;
    this.#programs = programs;
  }

  /** What listens now, on one port or on all. With `afresh`, nothing that was kept is trusted. */
  async listeners({ port, afresh }: { port?: number; afresh?: boolean } = {}): Promise<OwnedListener[]> {
    const read = async (): Promise<Listener[]> => (await this.#read()).filter((each) => !port || each.port === port);
    let listeners = await read();
    if (listeners.some(({ id }) => afresh || (this.#known.get(id)?.recheckAt ?? 0) <= performance.now())) {
      await this.#search();
      // The search takes long enough for a port to change hands.
      listeners = await read();
    }
    return listeners.map((listener) => ({ ...listener, owner: this.#known.get(listener.id)?.owner }));
  }

  async #searchNow(): Promise<void> {
    const listeners = await this.#read();
    const sessions = sessionsOfProcesses(await this.#system.processes(), this.#programs());
    const owners = new Map<string, Owner>();
    for (const [pid, ids] of await this.#system.socketsOf([...sessions.keys()])) {
      const sessionId = sessions.get(pid);
      // Workers inherit the socket of the process that a person started, which comes first.
      for (const id of ids) if (sessionId && !owners.has(id)) owners.set(id, { sessionId, pid });
    }
    const now = performance.now();
    this.#known = new Map(
      listeners.map(({ id }) => {
        const before = this.#known.get(id);
        const [owner, firstAt] = [owners.get(id) ?? before?.owner, before?.firstAt ?? now];
        const waitMs = owner || now - firstAt > NEW_FOR_MS ? Infinity : Math.max(now - firstAt, MIN_RECHECK_MS);
        return [id, { owner, firstAt, recheckAt: now + waitMs }];
      }),
    );
  }
}
