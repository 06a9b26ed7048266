import { existsSync, rmSync, statSync } from 'node:fs';
import { Failure, MAX_LIVE_SESSIONS_PER_RUNNER } from '@farhand/protocol';
import type { Logger } from 'pino';
import type { EndedAt } from '../engines/engine.ts';
import { locateEngine } from '../engines/lookup.ts';
import type { SessionRecord } from '../host/contract.ts';
import { ifPresent } from '../os/files.ts';
import { sessionFiles } from '../state/layout.ts';
import type { Machine } from '../state/machine.ts';
import { removeRuntimesExcept } from '../state/runtime.ts';
import { choose } from '../workspaces/choices.ts';
import { within } from '../workspaces/inside.ts';
import { type OpenWorktree, openWorktree } from '../workspaces/open-worktree.ts';
import { requireRepo } from '../workspaces/repos.ts';
import { Checks } from './checks.ts';
import { KeyedLock } from './keyed-lock.ts';
import { type LaunchParams, prepareLaunch, startHost } from './launch.ts';
import { readRecords } from './records.ts';
import { Session } from './session.ts';

/** A server restored from a backup up to this old still catches up. */
const KEEP_SYNCED_MS = 7 * 24 * 60 * 60 * 1000;

/** Every session that this runner has a record of, found again at each start. */
export class SessionRegistry {
  /** Called when a session's host reports a change. */
  onChange: ((sessionId: string) => void) | undefined;
  /** The same for the daemon's own work, which goes on without a link. */
  watcher: ((session: Session) => void) | undefined;
  readonly machine: Machine;
  readonly checks: Checks;
  /** By repo path. A repo's worktrees change one at a time, so that none is removed as a session enters it. */
  readonly worktreeLock = new KeyedLock();
  readonly #log: Logger;
  readonly #sessions = new Map<string, Session>();
  readonly #opening = new Map<string, Promise<Session>>();
  /** By session id, until its launch is answered. */
  readonly #newWorktrees = new Map<string, OpenWorktree>();

  constructor(machine: Machine, log: Logger) {
    this.machine = machine;
    this.checks = new Checks(machine);
    this.#log = log;
    for (const record of readRecords(machine.home)) {
      try {
        this.#adopt(record).history();
      } catch (error) {
        log.error({ err: error, sessionId: record.id }, 'Could not read the record of a session.');
        this.#sessions.delete(record.id);
      }
    }
    this.removeOldSessions();
  }

  ids(): string[] {
    return [...this.#sessions.keys(), ...this.#opening.keys()];
  }

  find(sessionId: string): Session | undefined {
    return this.#sessions.get(sessionId);
  }

  require(sessionId: string): Session {
    const session = this.find(sessionId);
    if (!session) throw new Failure('session_ended', 'That machine has no record of the session. Start a new one.');
    return session;
  }

  running(): Session[] {
    return [...this.#sessions.values()].filter((session) => !session.history().exit);
  }

  /** The folders in which sessions are running. */
  busyFolders(): string[] {
    return this.running().flatMap((session) => [session.record.cwd, session.place().cwd]);
  }

  /** Those that were started in this folder, ended or not. */
  startedIn(folder: string): Session[] {
    return [...this.#sessions.values()].filter(({ record }) => within(folder, record.cwd));
  }

  readonly endedAt: EndedAt = (conversationId) =>
    [...this.#sessions.values()]
      .filter((session) => session.conversationId() === conversationId)
      .flatMap((session) => session.knownExit?.at ?? [])
      .sort((a, b) => a - b)
      .at(-1);

  /** Any number of callers may ask for one session. */
  async launch(params: LaunchParams): Promise<Session> {
    const { sessionId, repoPath, worktree } = params;
    const known = this.find(sessionId) ?? this.#opening.get(sessionId);
    if (known || !worktree) return known ?? this.#start(params);
    const opening = this.worktreeLock.run(repoPath, async () => {
      // What would be refused anyway is refused before there is a branch to clear up.
      if (!params.ticket) {
        const { home, env } = this.machine;
        choose(requireRepo(home, repoPath), locateEngine(home, params.engine, env).engine, params);
      }
      const opened = await openWorktree(this.machine, repoPath, worktree);
      try {
        const session = this.#start(params, opened);
        if (opened.isNew) this.#newWorktrees.set(sessionId, opened);
        return session;
      } catch (error) {
        await this.abandon(opened);
        throw error;
      }
    });
    this.#opening.set(sessionId, opening);
    return opening.finally(() => this.#opening.delete(sessionId));
  }

  /** The worktree that was checked out for a session. Only the first caller gets it. */
  takeNewWorktree(sessionId: string): OpenWorktree | undefined {
    const opened = this.#newWorktrees.get(sessionId);
    this.#newWorktrees.delete(sessionId);
    return opened;
  }

  /** Takes back a worktree whose session never started, unless another has joined it. Call it with `worktreeLock`. */
  async abandon(opened: OpenWorktree): Promise<void> {
    if (!this.busyFolders().some((cwd) => within(opened.path, cwd))) await opened.abandon();
  }

  /** Set while the session's worktree is being checked out. */
  opening(sessionId: string): Promise<Session> | undefined {
    return this.#opening.get(sessionId);
  }

  /** Those that were last in the conversation that is asked for, oldest first. */
  #earlierIn({ engine, conversationId }: LaunchParams): Session[] {
    return [...this.#sessions.values()]
      .filter(
        (session) => conversationId && session.record.engine === engine && session.conversationId() === conversationId,
      )
      .sort((a, b) => a.record.createdAt - b.record.createdAt);
  }

  /** With no await in it, two launches can neither share an id nor resume one conversation. */
  #start(params: LaunchParams, opened?: OpenWorktree): Session {
    const running = this.running();
    if (running.length >= MAX_LIVE_SESSIONS_PER_RUNNER) {
      throw new Failure(
        'busy',
        `That machine is at its limit of ${MAX_LIVE_SESSIONS_PER_RUNNER} live sessions. Stop one.`,
      );
    }
    this.machine.runtime.install();
    const earlier = this.#earlierIn(params);
    const inUse = params.fork || earlier.some((session) => running.includes(session));
    const before = params.follows ? this.find(params.follows) : earlier.at(-1);
    const worktree = opened && { ...opened, isNew: opened.isNew || before?.history().setupCutShort === true };
    const launch = prepareLaunch(this.machine, params, {
      inUse,
      earlierRecord: earlier.map(({ files }) => files.conversation).findLast((file) => existsSync(file)),
      endedAt: this.endedAt,
      worktree,
      besideIn: params.beside && this.find(params.beside)?.place().cwd,
      before: before && { ...before.record, ...before.place() },
    });
    const host = startHost(launch, (err) => this.#log.error({ err }, 'Could not start a session host.'));
    const session = this.#adopt(launch.record);
    host.on('close', () => {
      session.hostExited = true;
      this.onChange?.(params.sessionId);
    });
    return session;
  }

  /** Removes sessions that the server has long had in full, and runtimes that no host runs from. */
  removeOldSessions(): void {
    for (const { record, files } of this.#sessions.values()) {
      const syncedAt = ifPresent(() => statSync(files.synced).mtimeMs);
      if (syncedAt === undefined || Date.now() - syncedAt < KEEP_SYNCED_MS) continue;
      for (const path of [files.folder, record.socket]) rmSync(path, { recursive: true, force: true });
      this.#sessions.delete(record.id);
    }
    const inUse = this.running().map(({ record }) => record.runtime);
    removeRuntimesExcept(this.machine.home, [this.machine.runtime.folder, ...inUse]);
  }

  /** Disconnects from the hosts. They and the checks keep running. */
  close(): void {
    for (const session of this.#sessions.values()) session.close();
  }

  #adopt(record: SessionRecord): Session {
    const { home } = this.machine;
    const session: Session = new Session(record, sessionFiles(home, record.id), this.machine, () => {
      this.watcher?.(session);
      this.onChange?.(record.id);
    });
    this.#sessions.set(record.id, session);
    return session;
  }
}
