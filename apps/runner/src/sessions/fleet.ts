import { rmSync, statSync } from 'node:fs';
import { Failure, MAX_LIVE_SESSIONS_PER_RUNNER } from '@farhand/protocol';
import type { Logger } from 'pino';
import type { EndedAt } from '../engines/engine.ts';
import type { SessionRecord } from '../host/contract.ts';
import { Checks } from '../repos/checks.ts';
import { ifPresent } from '../state/files.ts';
import { sessionFiles } from '../state/layout.ts';
import { type LaunchParams, type Machine, prepareLaunch, startHost } from './launch.ts';
import { readRecords } from './records.ts';
import { removeRuntimesExcept } from './runtime.ts';
import { Session } from './session.ts';

/** A server restored from a backup up to this old still catches up. */
const KEEP_SYNCED_MS = 7 * 24 * 60 * 60 * 1000;

/** Every session that this runner has a record of, found again at each start. */
export class Fleet {
  /** Told when a session's host has news. */
  onChange: ((sessionId: string) => void) | undefined;
  readonly machine: Machine;
  readonly checks: Checks;
  readonly #log: Logger;
  readonly #sessions = new Map<string, Session>();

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
    this.tidy();
  }

  ids(): string[] {
    return [...this.#sessions.keys()];
  }

  find(sessionId: string): Session | undefined {
    return this.#sessions.get(sessionId);
  }

  running(): Session[] {
    return [...this.#sessions.values()].filter((session) => !session.history().exit);
  }

  readonly endedAt: EndedAt = (conversationId) =>
    [...this.#sessions.values()]
      .filter((session) => session.conversationId() === conversationId)
      .flatMap((session) => session.knownExit?.at ?? [])
      .sort((a, b) => a - b)
      .at(-1);

  /** With no await in it, two launches can neither share an id nor resume one conversation. */
  launch(params: LaunchParams): Session {
    const known = this.find(params.sessionId);
    if (known) return known;
    const running = this.running();
    if (running.length >= MAX_LIVE_SESSIONS_PER_RUNNER) {
      throw new Failure(
        'busy',
        `That machine is at its limit of ${MAX_LIVE_SESSIONS_PER_RUNNER} live sessions. Stop one.`,
      );
    }
    const inUse = params.fork || running.some((session) => session.conversationId() === params.conversationId);
    const launch = prepareLaunch(this.machine, params, inUse, this.endedAt);
    const before = [...this.#sessions.values()]
      .filter(
        (session) => session.record.cwd === launch.record.cwd && session.conversationId() === params.conversationId,
      )
      .sort((a, b) => a.record.createdAt - b.record.createdAt)
      .at(-1);
    launch.record.base = before?.record.base ?? launch.record.base;
    const host = startHost(launch, (err) => this.#log.error({ err }, 'Could not start a session host.'));
    const session = this.#adopt(launch.record);
    host.on('close', () => {
      session.hostExited = true;
      this.onChange?.(params.sessionId);
    });
    return session;
  }

  /** Removes sessions that the server has long had in full, and runtimes that no host runs from. */
  tidy(): void {
    for (const { record, files } of this.#sessions.values()) {
      const syncedAt = ifPresent(() => statSync(files.synced).mtimeMs);
      if (syncedAt === undefined || Date.now() - syncedAt < KEEP_SYNCED_MS) continue;
      for (const path of [files.folder, record.socket]) rmSync(path, { recursive: true, force: true });
      this.#sessions.delete(record.id);
    }
    const inUse = this.running().map(({ record }) => record.runtime);
    removeRuntimesExcept(this.machine.home, [this.machine.runtime, ...inUse]);
  }

  /** Lets go of the hosts, which keep running. */
  close(): void {
    this.checks.close();
    for (const session of this.#sessions.values()) session.close();
  }

  #adopt(record: SessionRecord): Session {
    const session = new Session(record, sessionFiles(this.machine.home, record.id), () => this.onChange?.(record.id));
    this.#sessions.set(record.id, session);
    return session;
  }
}
