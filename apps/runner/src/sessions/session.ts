import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type DialogAnswer,
  Failure,
  type Hold,
  maskAll,
  type Params,
  type RunnerMethods,
  Unanswered,
} from '@farhand/protocol';
import pLimit, { type LimitFunction } from 'p-limit';
import { asText } from '../engines/as-text.ts';
import type { Engine, HookCall, HookMeaning, Observation, Status } from '../engines/engine.ts';
import { engineOfSession } from '../engines/lookup.ts';
import { readMovedCheckout } from '../git/checkout.ts';
import { Git } from '../git/git.ts';
import { HostClient } from '../host/client.ts';
import type { HostMethods, HostState, SessionRecord, StopCause } from '../host/contract.ts';
import type { Environment } from '../os/child.ts';
import { elapsed } from '../os/elapsed.ts';
import { hasCode } from '../os/files.ts';
import { type Foreground, type ForegroundReader, foregroundReader } from '../os/foreground.ts';
import type { SessionFiles } from '../state/layout.ts';
import type { Machine } from '../state/machine.ts';
import { MoveFollower } from '../workspaces/follow-move.ts';
import { eraseDraft, holdsLastMessage, saveAndErase } from './drafts.ts';
import { endDamaged } from './end-damaged.ts';
import { type ExitEntry, History } from './history.ts';
import { unfinishedIn } from './unfinished.ts';

/** Past the grace that an engine gets before it is killed. */
export const STOP_DEADLINE_MS = 8000;
const ANSWER_MARGIN_MS = 3000;
const SOCKET_WAIT_MS = 12_000;
const SOCKET_POLL_MS = 100;
/** Whoever interrupted a message has this long to start editing it, before the next one may take its place. */
const EDIT_GRACE_MS = 3000;

export type Place = Pick<SessionRecord, 'cwd' | 'gitDir' | 'base'>;
type Delivery = Params<RunnerMethods, 'message.deliver'>;
/** Runs when nothing holds a message, and may refuse it by failing. It gives what an agent should hear first, if anything. */
type Prepare = () => Promise<string | undefined>;

/** No control character may act as a key, nor end a paste early. */
function typeable(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '\uFFFD')
    .replace(/\n+$/, '');
}

/** One session, as the daemon sees it. All its state is on disk or in the host, so any daemon can take over. */
export class Session {
  readonly record: SessionRecord;
  readonly files: SessionFiles;
  readonly engine: Engine;
  /** Set by the daemon that started the host, which then need not wait to learn that it failed. */
  hostExited = false;
  /** One thing at a time presses keys, or hands the host a message. */
  readonly withInputLock: LimitFunction = pLimit(1);
  /** The last option that this daemon chose in a dialog. */
  chosen: DialogAnswer | undefined;
  /** When this daemon last finished pressing keys in the engine's menus. Infinite while it does. */
  pressedAt = 0;
  readonly #history: History;
  readonly #host: HostClient;
  readonly #moves: MoveFollower;
  readonly #env: Environment;

  #ending: Promise<unknown> | undefined;
  #foreground: ForegroundReader | undefined;
  #place: Place;
  /** The latest hook call when `#place` was worked out. */
  #placedAfter: HookCall | undefined;

  constructor(
    record: SessionRecord,
    files: SessionFiles,
    { home, env }: Pick<Machine, 'home' | 'env'>,
    onChange: () => void,
  ) {
    this.#moves = new MoveFollower(home);
    this.#env = env;
    this.record = record;
    this.#place = record;
    this.files = files;
    this.engine = engineOfSession(record);
    this.#history = new History(files, record);
    this.#host = new HostClient(record.socket, onChange);
  }

  history(): History {
    const history = this.#history.settle(this.record, this.hostExited);
    if (history.damagedFile) this.#ending ??= Promise.allSettled([endDamaged(this.record.id, this.files, history)]);
    return history;
  }

  /** Settles once the processes of a damaged session have gone, and at once for any other. */
  async cleanedUp(): Promise<void> {
    this.history();
    await this.#ending;
  }

  /** The exit as of the last look at the journal. */
  get knownExit(): ExitEntry | undefined {
    return this.#history.exit;
  }

  /** The conversation that it writes to now, or wrote to last. */
  conversationId(): string | null {
    const bindings = this.#reported().flatMap(({ binding }) => (binding && !binding.onlyFirst ? binding : []));
    return bindings.at(-1)?.conversationId ?? this.record.conversationId;
  }

  /** Where it works now, or worked last. An engine may move, as into a worktree of its own. */
  place(): Place {
    const { cwd, gitDir, base } = this.#recordedPlace();
    const follow = (path: string): string => this.#moves.follow(path, this.record.createdAt);
    return { cwd: follow(cwd), gitDir: gitDir && follow(gitDir), base };
  }

  #recordedPlace(): Place {
    // Every status report asks, and reading a hook's call may search the engine's folders.
    const latest = [...this.history().hooks.values()].at(-1);
    if (latest === this.#placedAfter) return this.#place;
    const cwd = this.#reported().findLast((meaning) => meaning.cwd)?.cwd ?? this.record.cwd;
    if (cwd.normalize() === this.record.cwd.normalize()) this.#place = this.record;
    else if (cwd !== this.#place.cwd) this.#place = { cwd, ...readMovedCheckout(new Git(cwd, this.#env), this.record) };
    this.#placedAfter = latest;
    return this.#place;
  }

  /** What its engine last said of being in a turn, and when. */
  turnSign(): { inTurn: boolean; at: number } | undefined {
    for (const call of [...this.history().hooks.values()].reverse()) {
      const inTurn = this.engine.record?.readHook(call, this.record).inTurn;
      if (inTurn !== undefined) return { inTurn, at: call.at };
    }
    return undefined;
  }

  /** Undefined until it has launched. Fails as `session_ended`, or as `unavailable` if the host is silent. */
  async observe(): Promise<Observation | undefined> {
    const { launched, engine, exit } = this.history();
    if (exit) throw this.#ended();
    if (!launched || !engine) return undefined;
    const state = await this.request('state', {});
    const foreground = this.engine.readsForeground ? await this.#readForeground(engine.pid, state) : undefined;
    const { hooks, lastMessage, damagedFile } = this.#history.expectBytes(state.journalBytes ?? 0);
    if (damagedFile) throw this.#ended();
    return { record: this.record, process: engine, state, foreground, hooks, lastMessage, now: Date.now() };
  }

  status(seen: Observation | undefined): Status {
    if (!seen) return { activity: 'unknown', hold: 'starting' };
    if (this.#history.openAsks.size > 0) return { activity: 'waiting', hold: 'dialog' };
    const status = this.engine.status(seen);
    if (this.hasUnfinishedKeys(seen)) return { ...status, hold: 'starting' };
    const isLeftOver =
      status.hold === 'draft' && elapsed(seen.now, seen.state.keyAt) >= EDIT_GRACE_MS && holdsLastMessage(this, seen);
    return isLeftOver ? { ...status, hold: status.activity === 'working' ? 'turn' : null } : status;
  }

  /** It waits for keys that a launch, or a daemon that was killed, has left to be pressed. */
  hasUnfinishedKeys(seen: Observation): boolean {
    const { mode, typed } = unfinishedIn(seen);
    if (this.pressedAt === Number.POSITIVE_INFINITY || !(mode || typed)) return false;
    const { hold } = this.engine.status(seen);
    return hold === null || (hold === 'draft' && !!typed);
  }

  /** The host masks it too, but with the formats that were known when the session began. */
  async screen(waitMs: number): Promise<{ text: string }> {
    return maskAll(await this.request('screen', { waitMs }, waitMs + ANSWER_MARGIN_MS));
  }

  /** Null once the journal has the message. */
  deliver(message: Delivery, prepare: Prepare): Promise<Hold | null> {
    return this.withInputLock(() => this.#deliver(message, prepare));
  }

  /** For work in the engine's menus. What the screen shows meanwhile is no dialog for a person to answer. */
  pressingKeys(work: () => Promise<void>): Promise<void> {
    return this.withInputLock(() => {
      this.pressedAt = Number.POSITIVE_INFINITY;
      return work().finally(() => {
        this.pressedAt = performance.now();
      });
    });
  }

  clearDraft(): Promise<string> {
    return this.withInputLock(() => saveAndErase(this));
  }

  /** Takes a settled message out of the input box, if the engine put it back and nobody has pressed a key since. */
  eraseReturnedMessage(messageId: string): Promise<void> {
    return this.withInputLock(async () => {
      const [seen, last] = [await this.observe(), this.#history.lastMessage];
      if (!seen || last?.id !== messageId || seen.state.keyAt > last.at) return;
      if (holdsLastMessage(this, seen)) await eraseDraft(this, seen);
    });
  }

  async hasTaken(messageId: string): Promise<boolean> {
    await this.withInputLock(() => {});
    if (this.history().messageIds.has(messageId)) return true;
    // The host answers in order, so a request that an earlier daemon left with it is dealt with first.
    await this.observe().catch(unlessEnded);
    // A damaged journal cannot say that a message was not typed.
    const { messageIds, damagedFile } = this.history();
    return messageIds.has(messageId) || damagedFile === this.files.journal;
  }

  async stop(cause: StopCause): Promise<void> {
    await this.request('stop', cause, STOP_DEADLINE_MS).catch(unlessEnded);
  }

  /** Why it is not idle after all, if it is not. */
  async reasonToKeep(idleSeconds: number): Promise<string | undefined> {
    const seen = await this.observe();
    if (!seen) return 'It is still starting.';
    const { activity } = this.status(seen);
    if (elapsed(seen.now, seen.state.keyAt) < idleSeconds * 1000) return 'Someone typed in its terminal recently.';
    if (seen.state.typing) return 'A message is being typed into it.';
    if (seen.state.visibleViewers > 0) return 'Someone is watching its terminal.';
    if (activity === 'waiting') return `${this.engine.label} is waiting for an answer.`;
    const job = await this.engine.runningJob(seen);
    return job ?? (activity === 'working' ? `${this.engine.label} is working.` : undefined);
  }

  async request<Method extends keyof HostMethods>(
    method: Method,
    params: HostMethods[Method]['params'],
    deadlineMs?: number,
  ): Promise<HostMethods[Method]['result']> {
    if (this.history().exit) throw this.#ended();
    try {
      return await this.#host.request(method, params, deadlineMs).catch(async (error: unknown) => {
        if (!(error instanceof Unanswered && hasCode(error.cause, 'ENOENT'))) throw error;
        await this.#socketReturns();
        return this.#host.request(method, params, deadlineMs);
      });
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      if (this.history().exit) throw this.#ended();
      const remedy = `Try again, or end its host (pid ${this.#history.host?.pid ?? 'unknown'}) on that machine.`;
      throw new Failure(
        'unavailable',
        `The session's host did not answer (${error.message.replace(/\.$/, '')}). ${remedy}`,
      );
    }
  }

  close(): void {
    this.#host.close();
  }

  async #deliver({ messageId, text, now, origin, briefAgain }: Delivery, prepare: Prepare): Promise<Hold | null> {
    if (this.history().messageIds.has(messageId)) return null;
    const seen = await this.observe();
    if (!seen) return 'starting';
    const { hold } = this.status(seen);
    if (hold && !(now && hold === 'turn' && this.engine.supports.terminal)) return hold;
    const note = await prepare();
    if (holdsLastMessage(this, seen) && !(await eraseDraft(this, seen))) return 'draft';

    const isCommand = origin === 'person' && this.engine.isCommand(text);
    const due = (this.#history.briefed && !briefAgain) || isCommand ? undefined : this.record.brief;
    const brief = due && asText(this.engine, due);
    const whole = typeable([brief, !isCommand && note, text].filter(Boolean).join('\n\n'));
    const typing = this.engine.typing(origin === 'tool' ? asText(this.engine, whole) : whole, seen);
    const typed = typing.pastes.join('');
    const { taken } = await this.request('type', {
      message: {
        id: messageId,
        text,
        typed: typed === text ? undefined : typed,
        briefed: brief ? true : undefined,
        command: isCommand || undefined,
        unrecorded: typing.unrecorded,
      },
      typing,
      keyAt: seen.state.keyAt,
    });
    return taken ? null : 'draft';
  }

  #readForeground(pid: number, { foregroundName, halfTyped, keyAt, typing }: HostState): Promise<Foreground> {
    this.#foreground ??= foregroundReader(pid);
    const inputAt = halfTyped || typing ? undefined : Math.max(keyAt, this.#history.lastMessage?.at ?? 0);
    return this.#foreground({ name: foregroundName, inputAt });
  }

  /** What the latest call of each hook says, oldest first. */
  #reported(): HookMeaning[] {
    return [...this.history().hooks.values()].flatMap((call) => this.engine.record?.readHook(call, this.record) ?? []);
  }

  /** A host makes its socket again if that has been removed. */
  async #socketReturns(): Promise<void> {
    const deadline = performance.now() + SOCKET_WAIT_MS;
    while (!existsSync(this.record.socket) && !this.history().exit && performance.now() < deadline)
      await sleep(SOCKET_POLL_MS);
  }

  #ended(): Failure {
    return new Failure('session_ended', 'That session has ended. Start a new one.');
  }
}

/** For `catch`: ignores the failure that says that the session has ended. */
export function unlessEnded(error: unknown): undefined {
  if (error instanceof Failure && error.code === 'session_ended') return undefined;
  throw error;
}
