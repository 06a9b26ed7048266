import { existsSync, readFileSync } from 'node:fs';
import { maskSecrets } from '@farhand/protocol';
import type { HookCall } from '../engines/engine.ts';
import type { JournalEntry, OutgoingMessage, SessionRecord } from '../host/contract.ts';
import { appendJournal, journalSize, readJournal, startJournal } from '../host/journal.ts';
import { elapsed } from '../os/elapsed.ts';
import { signalProcess } from '../os/end-tree.ts';
import { ifPresent, unlessDiskFull } from '../os/files.ts';
import { isRunning, type ProcessId } from '../os/processes.ts';
import type { SessionFiles } from '../state/layout.ts';

/** A host that has not begun its journal by then never will. */
const HOST_START_LIMIT_MS = 15_000;
const LOG_TAIL_LENGTH = 1000;

export type ExitEntry = Extract<JournalEntry, { type: 'exit' }>;

/** What a session's journal says so far. It needs neither the host nor the server. */
export class History {
  host: ProcessId | undefined;
  engine: ProcessId | undefined;
  /** When the engine was started, which is after any setup. */
  spawnedAt: number | undefined;
  launched = false;
  /** The worktree's setup command, while it runs. */
  setup: { process: ProcessId; at: number } | undefined;
  #hadSetup = false;
  /** Its journal or its record, if that cannot be trusted. The session is then lost, whatever the journal says. */
  damagedFile: string | undefined;
  /** The brief has been typed, or turned out not to be needed. */
  briefed = false;
  lastMessage: (OutgoingMessage & { at: number; refused?: boolean }) | undefined;
  /** When Farhand last began to type a prompt that went in, as against a command. */
  promptedAt = 0;
  /** The latest call of each hook, oldest first. */
  readonly hooks = new Map<string, HookCall>();
  readonly noticeCodes = new Set<string>();
  readonly messageIds = new Set<string>();
  /** The ids of the asks whose hooks are waiting. */
  readonly openAsks = new Set<string>();
  /** When an ask was last closed. */
  settledAt = 0;
  /** When an ask was last left to the terminal. */
  handedOverAt = 0;
  readonly #files: SessionFiles;
  readonly #openedAt: number = performance.now();
  /** Where the next entry, or else the exit, begins. */
  #offset = 0;
  #recordedExit: ExitEntry | undefined;
  /** An end that the journal does not hold, since it is damaged or its disk is full. */
  #unrecordedExit: ExitEntry | undefined;

  constructor(files: SessionFiles, record?: SessionRecord) {
    this.#files = files;
    if (record?.damaged) this.#declareDamaged(files.record);
    else if (existsSync(files.damaged)) this.#declareDamaged(files.journal);
  }

  get exit(): ExitEntry | undefined {
    return this.#unrecordedExit ?? this.#recordedExit;
  }

  /** It ended before its worktree was set up. */
  get setupCutShort(): boolean {
    return this.#hadSetup && this.exit !== undefined && !this.engine;
  }

  /** What runs in its terminal: the engine, or before it the setup command. */
  get program(): ProcessId | undefined {
    return this.engine ?? this.setup?.process;
  }

  catchUp(): this {
    const { journal } = this.#files;
    while (!this.#recordedExit) {
      const size = journalSize(journal);
      const lines = readJournal(journal, this.#offset);
      // A journal is made with its first line in it, and only grows.
      const hasLostLines = this.#offset === 0 ? size !== undefined : (size ?? 0) < this.#offset;
      if (lines.length === 0) return hasLostLines ? this.#declareDamaged(journal) : this;
      for (const { entry, end } of lines) {
        if (entry.type === 'exit') {
          this.#recordedExit = entry;
          break;
        }
        if (entry.type === 'unreadable') this.#declareDamaged(journal);
        else this.#apply(entry);
        this.#offset = end;
      }
    }
    return this;
  }

  /** Catches up. The journal is known to have had this many bytes before any exit, so with fewer it is damaged. */
  expectBytes(bytes: number): this {
    return this.catchUp().#offset < bytes ? this.#declareDamaged(this.#files.journal) : this;
  }

  /** Catches up, and if the host went without recording an exit, records one, so that a later daemon finds the same. */
  settle({ createdAt }: SessionRecord, hostExited: boolean): this {
    const { journal } = this.#files;
    if (this.catchUp().exit) return this;
    if (!this.host) {
      if (hostExited || this.#startingFor(createdAt) > HOST_START_LIMIT_MS) this.#recordLoss(startJournal);
    } else if (!isRunning(this.host) && !this.catchUp().exit) {
      // An engine that outlived its terminal is beyond reach, and could still write to its conversation.
      if (this.program) signalProcess(this.program, 'SIGKILL');
      if (journalSize(journal) === this.#offset) this.#recordLoss(appendJournal);
      else this.#declareDamaged(journal);
    }
    return this.catchUp();
  }

  /** A launch by this process is timed by the steady clock, so that a sleep in the middle of it does not fail it. */
  #startingFor(createdAt: number): number {
    return createdAt >= performance.timeOrigin ? performance.now() - this.#openedAt : elapsed(Date.now(), createdAt);
  }

  #declareDamaged(file: string): this {
    if (this.damagedFile) return this;
    const detail = `${file} is damaged, as by a power cut or a failing disk, so the session could not go on.`;
    this.damagedFile = file;
    this.#unrecordedExit = { type: 'exit', reason: 'lost', exitCode: null, detail, at: Date.now() };
    return this;
  }

  #recordLoss(write: (journal: string, exit: ExitEntry) => unknown): void {
    const exit: ExitEntry = { type: 'exit', ...this.#loss(), exitCode: null, at: Date.now() };
    if (!unlessDiskFull(() => write(this.#files.journal, exit))) this.#unrecordedExit = exit;
  }

  #loss(): Pick<ExitEntry, 'reason' | 'detail'> {
    if (this.launched || this.setup) {
      return { reason: 'lost', detail: 'Its host process was killed, or the machine restarted.' };
    }
    const log = ifPresent(() => maskSecrets(readFileSync(this.#files.log, 'utf8')).trim().slice(-LOG_TAIL_LENGTH));
    return { reason: 'launch_failed', detail: log || 'Its host process did not start.' };
  }

  #apply(entry: JournalEntry): void {
    if (entry.type === 'host') this.host = entry.host;
    if (entry.type === 'setup') [this.setup, this.#hadSetup] = [entry, true];
    if (entry.type === 'setupEnded') this.setup = undefined;
    if (entry.type === 'spawned') [this.engine, this.spawnedAt] = [entry.engine, entry.at];
    if (entry.type === 'launched') this.launched = true;
    if (entry.type === 'launched' && entry.continuity === 'resumed') this.briefed = true;
    if (entry.type === 'hook') {
      this.hooks.delete(entry.name);
      this.hooks.set(entry.name, entry);
    }
    if (entry.type === 'notice') this.noticeCodes.add(entry.code);
    if (entry.type === 'typed' && entry.refused && this.lastMessage) this.lastMessage.refused = true;
    if (entry.type === 'typed' && !entry.refused && this.lastMessage && !this.lastMessage.command)
      this.promptedAt = this.lastMessage.at;
    if (entry.type === 'shown') this.messageIds.add(entry.id);
    if (entry.type === 'ask') this.openAsks.add(entry.id);
    if (entry.type === 'settled') {
      this.openAsks.delete(entry.id);
      this.settledAt = entry.at;
      if (entry.handedOver) this.handedOverAt = entry.at;
    }
    if (entry.type === 'typing') {
      this.messageIds.add(entry.id);
      this.lastMessage = entry;
      this.briefed ||= entry.briefed === true;
    }
  }
}
