import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import {
  CONVERSATION_CHANGED_REASON,
  type Cursors,
  type EventType,
  Failure,
  maskSecrets,
  storable,
  Unanswered,
} from '@farhand/protocol';
import type { Logger } from 'pino';
import type { Observation, Status } from '../engines/engine.ts';
import { currentBranch } from '../git/checkout.ts';
import { coalesce } from '../os/coalesce.ts';
import { elapsed } from '../os/elapsed.ts';
import { ifPresent, unlessDiskFull } from '../os/files.ts';
import { type Checkpointer, hasTurns } from '../review/checkpointer.ts';
import { holdsLastMessage } from '../sessions/drafts.ts';
import { closeLimitDialog } from '../sessions/limit-dialog.ts';
import type { Session } from '../sessions/session.ts';
import { finishKeys } from '../sessions/steer.ts';
import { deriveEvents } from '../timeline/derive.ts';
import { Progress } from '../timeline/progress.ts';
import { addBlockReason } from './block-reason.ts';
import type { ChangeCounter } from './change-counter.ts';
import { DialogWatch } from './dialog-watch.ts';
import { journalFindings } from './findings.ts';
import { Poll } from './poll.ts';
import type { Server } from './server.ts';
import { TaskRelay } from './task-relay.ts';
import { TurnChanges } from './turn-changes.ts';
import { Upload } from './upload.ts';

const SCREEN_SETTLE_MS = 300;
/** A screen that never settles is still saved this often. */
const SCREEN_INTERVAL_MS = 5000;
const RETRY_MS = 2000;
const RECOUNT_AFTER: EventType[] = ['session.started', 'turn.ended', 'session.ended'];

interface Parts {
  server: Server;
  checkpointer: Checkpointer;
  counter: ChangeCounter;
  log: Logger;
}

/** Tells the server about one session for as long as one link lasts. The next link starts from its greeting. */
export class Reporter {
  readonly #session: Session;
  readonly #server: Server;
  readonly #log: Logger;
  // These run separately, so that a silent host does not delay events, and a long upload does not delay the status.
  readonly #reportEvents = coalesce(() => this.#sendEvents());
  readonly #reportStatus = coalesce(() => this.#sendStatus());
  readonly #tasks: TaskRelay;
  readonly #dialog: DialogWatch;
  readonly #counter: ChangeCounter;
  readonly #turnChanges: TurnChanges;
  readonly #poll: Poll;
  readonly #upload: Upload<Progress>;
  #status: string | undefined;
  #screen = { text: '', outputAt: 0, at: Date.now() };
  #screenTimer: NodeJS.Timeout | undefined;
  #retryAt = 0;
  #erasedId: string | undefined;
  #closed = false;

  constructor(session: Session, cursors: Cursors, { server, checkpointer, counter, log }: Parts) {
    this.#counter = counter;
    this.#turnChanges = new TurnChanges(session, checkpointer, () => this.wake());
    this.#session = session;
    this.#server = server;
    this.#dialog = new DialogWatch(session);
    this.#log = log.child({ sessionId: session.record.id });
    this.#upload = new Upload(server, session.record.id, Progress.parse(cursors));
    this.#tasks = new TaskRelay(session, server, () => this.sync());
    this.#poll = new Poll(session.engine.pollMs, () => this.#look());
    this.wake();
  }

  /** Settles once the server has every event that the files give as of this call. */
  async sync(): Promise<void> {
    await this.#reportEvents();
    if (this.#closed && !this.#upload.stored.ended) throw new Failure('unavailable', 'The link broke. Try again.');
  }

  /** Whether the engine's record has a turn that has not ended. */
  async isInTurn(): Promise<boolean> {
    await this.sync();
    return this.#upload.stored.turn !== undefined;
  }

  /** Fails if a person changed the conversation in the terminal after `queuedAt`, whether or not the server knew. */
  async requireSameConversation(queuedAt: string | undefined): Promise<void> {
    if (!queuedAt || !this.#session.engine.record) return;
    await this.sync();
    const { changedByHandAt = 0 } = this.#upload.stored;
    // A change that is dated in the future was made before the clock was set back.
    if (changedByHandAt <= Date.parse(queuedAt) || changedByHandAt > Date.now()) return;
    throw new Failure('message_returned', CONVERSATION_CHANGED_REASON);
  }

  /** Settles once the server has the status as of this call, and the events too. */
  async syncStatus(): Promise<void> {
    this.#poll.noteActivity();
    await this.#reportStatus();
    await this.sync();
  }

  /** Sends the status again, changed or not. */
  repeatStatus(): void {
    this.#status = undefined;
    this.wake();
  }

  wake(): void {
    this.#poll.noteActivity();
    this.#look();
  }

  close(): void {
    this.#closed = true;
    this.#poll.stop();
    clearTimeout(this.#screenTimer);
  }

  #look(): void {
    if (this.#closed || performance.now() < this.#retryAt) return;
    for (const report of [this.#reportEvents, this.#reportStatus])
      report().catch((error: unknown) => this.#failed(error));
  }

  #failed(error: unknown): void {
    if (this.#closed || performance.now() < this.#retryAt) return;
    this.#retryAt = performance.now() + RETRY_MS;
    if (error instanceof Failure && error.code === 'not_found') this.close();
    this.#log[error instanceof Unanswered ? 'debug' : 'warn']({ err: error }, 'Could not report on a session.');
  }

  async #sendEvents(): Promise<void> {
    const upload = this.#upload;
    for (let more = true; more && !this.#closed && !upload.sent.ended; ) {
      this.#session.history().expectBytes(upload.sent.journal);
      await this.#session.cleanedUp();
      const derived = await this.#turnChanges.addTo(await deriveEvents(this.#session, upload.sent, Date.now()));
      more = derived.more;
      if (derived.events.length === 0 && JSON.stringify(derived.progress) === JSON.stringify(upload.sent)) continue;
      if (derived.progress.ended) await this.#sendLastScreen();
      await addBlockReason(this.#session, derived);
      await upload.send(derived.events, derived.progress, derived.progress.readings);
      if (derived.events.some(({ type }) => RECOUNT_AFTER.includes(type))) this.#counter.count(this.#session);
    }
    await upload.flush();
    if (!upload.stored.ended) return;
    this.close();
    this.#session.close();
    const { synced } = this.#session.files;
    if (!existsSync(synced)) unlessDiskFull(() => writeFileSync(synced, ''));
  }

  async #sendLastScreen(): Promise<void> {
    await this.#reportStatus();
    const text = ifPresent(() => readFileSync(this.#session.files.screen, 'utf8'));
    // A power cut can leave a file full of NULs, which no screen holds.
    if (!text || text.includes('\0')) return;
    await this.#saveScreen(maskSecrets(text), this.#session.history().exit?.at ?? Date.now());
  }

  async #sendStatus(): Promise<void> {
    if (this.#closed || this.#session.history().exit) return;
    let seen: Observation | undefined;
    let status: Status & { keyAt?: number };
    try {
      seen = await this.#session.observe();
      await this.#dialog.look(seen);
      status = { ...this.#session.status(seen), keyAt: seen && Math.floor(seen.state.keyAt / 1000) };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error.code === 'session_ended') return;
      status = { activity: 'unknown', hold: null };
    }
    this.#tasks.relay(seen?.state.taskCalls ?? []).catch((error: unknown) => this.#failed(error));
    const { notice, mustStop, ...shown } = {
      ...status,
      dialog: this.#dialog.dialog,
      chosen: this.#session.chosen,
      branch: currentBranch(this.#session.place().gitDir),
    };
    if (mustStop) return this.#session.stop({ reason: 'stopped', detail: mustStop });
    if (notice && !this.#session.history().noticeCodes.has(notice.code)) await this.#session.request('notice', notice);
    if (seen) this.#eraseReturnedMessage(seen);
    if (seen) await journalFindings(this.#session, seen);
    if (seen && this.#session.hasUnfinishedKeys(seen)) await finishKeys(this.#session);
    if (JSON.stringify(shown) !== this.#status) {
      this.#status = JSON.stringify(shown);
      await this.#server.request('session.status', { sessionId: this.#session.record.id, ...shown }).catch((error) => {
        this.#status = undefined;
        throw error;
      });
    }
    if (seen) await this.#sendScreen(seen);
    if (seen) await closeLimitDialog(this.#session, seen);
  }

  #eraseReturnedMessage(seen: Observation): void {
    const id = this.#upload.stored.returnedId;
    if (!id || id === this.#erasedId || !holdsLastMessage(this.#session, seen)) return;
    this.#erasedId = id;
    this.#session.eraseReturnedMessage(id).catch((error: unknown) => this.#failed(error));
  }

  async #sendScreen({ state: { outputAt }, now }: Observation): Promise<void> {
    if (outputAt === this.#screen.outputAt) this.#screen.at = now;
    else if (elapsed(now, outputAt) < SCREEN_SETTLE_MS && elapsed(now, this.#screen.at) < SCREEN_INTERVAL_MS) {
      clearTimeout(this.#screenTimer);
      if (!this.#closed) this.#screenTimer = setTimeout(() => this.wake(), SCREEN_SETTLE_MS);
    } else {
      const { text } = await this.#session.screen(0);
      if (text !== this.#screen.text) await this.#saveScreen(text, now);
      if (!hasTurns(this.#session)) this.#counter.countSoon(this.#session);
      this.#screen = { text, outputAt, at: now };
    }
  }

  async #saveScreen(text: string, at: number): Promise<void> {
    const screen = { text: storable(text), capturedAt: new Date(at).toISOString() };
    await this.#server.request('screen.save', { sessionId: this.#session.record.id, ...screen });
  }
}
