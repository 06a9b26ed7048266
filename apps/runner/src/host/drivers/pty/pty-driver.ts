import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { TerminalSize } from '@farhand/protocol';
import { elapsed } from '../../../os/elapsed.ts';
import { endTree } from '../../../os/end-tree.ts';
import { replaceFile } from '../../../os/files.ts';
import { identify, isRunning, type ProcessId } from '../../../os/processes.ts';
import type { ChangeNotifier } from '../../change-notifier.ts';
import { type HostMethods, type HostSpec, type HostState, STATUS_FILE_HOOK, type StopCause } from '../../contract.ts';
import type { Driver, HostChannel, TerminalView } from '../../driver.ts';
import { JournalWriter } from '../../journal-writer.ts';
import { TaskCalls } from '../../task-calls.ts';
import { Asks } from './asks.ts';
import { InputLine } from './input-line.ts';
import { Keyboard } from './keyboard.ts';
import { Program } from './program.ts';
import { isCramped, Screen } from './screen.ts';
import { WholeSequences } from './sequences.ts';
import { watchSignals } from './signals.ts';
import { followStatusFile } from './status-file.ts';
import { wakeAfterSuspend } from './suspension.ts';
import { typeMessage } from './type-message.ts';
import type { Viewer } from './viewer.ts';
import { ViewerGroup } from './viewer-group.ts';

const POLL_MS = 20;
const STILL_MS = 250;
/** Between a shell's prompts a command is running, and a pause is less likely to be its end. */
const COMMAND_STILL_MS = 1000;
/** Of a setup command's output, this much more than the screen goes on the timeline. */
const SETUP_ROWS_KEPT = 500;
const RESET_TERMINAL = '\x1bc';
const MAX_HELD_KEY_BYTES = 1024 * 1024;
/** How long a slow viewer has to draw the last output. */
const LINGER_MS = 5000;

/** One engine process in a terminal, its screen and its journal. */
export class PtyDriver implements Driver {
  readonly ended: Promise<void>;
  readonly #viewers: ViewerGroup;
  readonly #spec: HostSpec;
  readonly #notifier: ChangeNotifier;
  readonly #screen = new Screen();
  readonly #sequences = new WholeSequences();
  readonly #keyboard = new Keyboard();
  readonly #line = new InputLine(this.#screen);
  readonly #startedAt = Date.now();
  readonly #messageIds = new Set<string>();
  readonly #asks: Asks;
  /** The engine, or before it the setup command. */
  #program!: Program;
  #undoSuspend!: (keys: string) => void;
  readonly #journal: JournalWriter;
  readonly #tasks: TaskCalls;
  #outputAt = Date.now();
  #inputAt = 0;
  #launched = false;
  #hasPrompted = false;
  #exited = false;
  #hookCaller: ProcessId | undefined;
  readonly #lastPayloads = new Map<string, object>();
  #typing: Promise<void> | undefined;
  /** Keys wait while a message is typed, so that the two never mix. */
  #heldKeys: Buffer = Buffer.alloc(0);
  #stop: { cause: StopCause; done: Promise<unknown> } | undefined;

  constructor(spec: HostSpec, notifier: ChangeNotifier) {
    this.#spec = spec;
    this.#notifier = notifier;
    if (spec.size) this.#screen.terminal.resize(spec.size.cols, spec.size.rows);
    this.#journal = new JournalWriter(spec.files.journal, () => notifier.journalChanged());
    this.#tasks = new TaskCalls(this.#journal, this.#messageIds, () => notifier.journalChanged());
    this.#asks = new Asks(this.#journal);
    this.#viewers = new ViewerGroup(this.#screen, (size) => this.#program.resize(size));
    this.#screen.terminal.onData((answer) => this.#program.write(answer));
    this.#screen.terminal.buffer.onBufferChange(() => this.#keyboard.forgetLine());
    this.ended = (spec.setup ? this.#setUpFirst(spec.setup) : this.#runEngine()).then((code) => this.#finish(code));
  }

  state(): HostState {
    return {
      outputAt: this.#outputAt,
      keyAt: this.#keyboard.keyAt,
      halfTyped: this.#keyboard.halfTyped,
      takesPastes: this.#screen.bracketedPaste,
      line: this.#keyboard.halfTyped ? this.#line.text() : undefined,
      typing: this.#typing !== undefined,
      foregroundName: this.#program.foregroundName,
      resizedAt: this.#viewers.resizedAt,
      isCramped: isCramped(this.#screen.size),
      visibleViewers: [...this.#viewers.viewers].filter((viewer) => viewer.visible).length,
      journalBytes: this.#journal.bytes,
      taskCalls: this.#tasks.calls(),
      rows: this.#screen.rows(),
    };
  }

  async screen({ waitMs }: HostMethods['screen']['params']): Promise<{ text: string }> {
    const deadline = performance.now() + waitMs;
    const stillMs = (): number => (this.#hasPrompted && !this.#screen.bracketedPaste ? COMMAND_STILL_MS : STILL_MS);
    while (performance.now() < deadline && !this.#exited && (this.#typing || !this.#isStill(stillMs())))
      await sleep(POLL_MS);
    return { text: this.#screen.text() };
  }

  view(channel: HostChannel, ownTerminal: TerminalSize | undefined): TerminalView {
    const viewer = this.#viewers.join(channel, ownTerminal);
    return {
      keys: (bytes) => this.#keys(viewer, bytes),
      receive: (frame) => this.#viewers.receive(viewer, frame),
      leave: () => this.#viewers.leave(viewer),
    };
  }

  async linger(): Promise<void> {
    const deadline = performance.now() + LINGER_MS;
    while (this.#viewers.viewers.size > 0 && performance.now() < deadline) await sleep(POLL_MS);
    for (const viewer of this.#viewers.viewers) viewer.dismiss();
  }

  type({ message, typing, keyAt }: HostMethods['type']['params']): { taken: boolean } {
    if (this.#messageIds.has(message.id)) return { taken: true };
    if (!this.#isFree(keyAt)) return { taken: false };
    this.#journal.commit({ type: 'typing', ...message });
    this.#messageIds.add(message.id);
    this.#keyboard.forgetLine();
    const attempt = typeMessage(typing, this.#program, this.#screen).catch(
      (error: unknown) => `Typing failed (${error}). Look at the terminal, then send it again.`,
    );
    this.#typing = attempt.then((refused) => {
      this.#inputAt = Date.now();
      this.#program.write(this.#heldKeys);
      this.#heldKeys = Buffer.alloc(0);
      this.#typing = undefined;
      this.#journal.note({ type: 'typed', id: message.id, refused });
    });
    return { taken: true };
  }

  erase({ keys, keyAt }: HostMethods['erase']['params']): { taken: boolean } {
    if (!this.#isFree(keyAt)) return { taken: false };
    this.#program.write(keys);
    this.#inputAt = Date.now();
    this.#keyboard.forgetLine();
    this.#notifier.terminalChanged();
    return { taken: true };
  }

  notice(notice: HostMethods['notice']['params']): object {
    if (!this.#exited) this.#journal.commit({ type: 'notice', ...notice });
    return {};
  }

  hook({ onlyChanges, ...call }: HostMethods['hook']['params']): object {
    if (!this.#acceptsHookFrom(call.caller)) return {};
    if (onlyChanges && isDeepStrictEqual(this.#lastPayloads.get(call.name), call.payload)) return {};
    if (onlyChanges) this.#lastPayloads.set(call.name, call.payload);
    this.#markLaunched();
    this.#journal.note({ type: 'hook', ...call, keyAt: this.#keyboard.keyAt });
    return {};
  }

  async task(params: HostMethods['task']['params']): Promise<HostMethods['task']['result']> {
    if (this.#exited || (params.caller && params.caller !== this.#hookCaller?.pid)) return { text: '' };
    this.#markLaunched();
    return this.#tasks.call(params, this.#keyboard.keyAt);
  }

  taskReply({ id, reply }: HostMethods['taskReply']['params']): object {
    if (!this.#exited) this.#tasks.reply(id, reply);
    return {};
  }

  async ask(raised: HostMethods['ask']['params'], hungUp: AbortSignal): Promise<HostMethods['ask']['result']> {
    return this.#acceptsHookFrom(raised.caller) ? { answer: await this.#asks.raise(raised, hungUp) } : {};
  }

  async answer(given: HostMethods['answer']['params']): Promise<{ taken: boolean }> {
    return this.#exited || this.#stop ? { taken: false } : this.#asks.answer(given);
  }

  toolRan({ call }: HostMethods['toolRan']['params']): object {
    this.#asks.toolRan(call);
    return {};
  }

  async stop(cause: StopCause): Promise<object> {
    if (!this.#exited) this.#stop ??= { cause, done: endTree(this.#program.id, this.#spec.sessionId) };
    await this.ended;
    return {};
  }

  #keys(viewer: Viewer, bytes: Uint8Array): void {
    if (!this.#keyboard.halfTyped) this.#line.begin();
    const keys = Buffer.from(bytes).toString();
    if (this.#keyboard.press(keys, Date.now())) {
      this.#viewers.typed(viewer);
      this.#inputAt = Date.now();
      if (!this.#asks.press(keys)) return;
      this.#undoSuspend(keys);
    }
    if (!this.#typing) this.#program.write(bytes);
    else if (this.#heldKeys.length < MAX_HELD_KEY_BYTES) this.#heldKeys = Buffer.concat([this.#heldKeys, bytes]);
    else console.error(`Dropped ${bytes.length} bytes of keys that came while a message was typed.`);
    this.#notifier.terminalChanged();
  }

  /** Settles with the program's exit code. */
  #run(spec: HostSpec): Promise<number> {
    let onExit: (code: number) => void;
    const exited = new Promise<number>((resolve) => {
      onExit = resolve;
    });
    this.#program = new Program(spec, this.#screen.size, {
      onOutput: (text) => this.#output(text),
      onExit: (code) => onExit(code),
    });
    this.#undoSuspend = wakeAfterSuspend(this.#program.id);
    return exited;
  }

  #runEngine(): Promise<number> {
    const exited = this.#run(this.#spec);
    watchSignals(this.#screen.terminal, this.#spec.signals ?? [], (name, value) =>
      this.hook({ name, payload: { value } }),
    );
    this.#journal.note({ type: 'spawned', engine: this.#program.id });
    void this.#awaitLaunch();
    return exited;
  }

  /** Runs the setup command in the terminal, where a person can answer it. The engine starts even if it fails. */
  async #setUpFirst({ command, env }: NonNullable<HostSpec['setup']>): Promise<number> {
    const exited = this.#run({
      ...this.#spec,
      file: '/bin/sh',
      args: ['-c', command],
      env: { ...this.#spec.env, ...env },
    });
    this.#journal.note({ type: 'setup', command, process: this.#program.id });
    const exitCode = await exited;
    this.#journal.note({ type: 'setupEnded', command, exitCode, output: this.#screen.text(SETUP_ROWS_KEPT) });
    if (this.#stop) return exitCode;
    this.#output(RESET_TERMINAL);
    this.#keyboard.forgetLine();
    this.#hasPrompted = false;
    return this.#runEngine();
  }

  /** False for a hook call of a nested run, and for any after the exit. */
  #acceptsHookFrom(caller: number | undefined): boolean {
    if (this.#exited) return false;
    if (!caller || caller === this.#hookCaller?.pid) return true;
    if (this.#hookCaller && isRunning(this.#hookCaller)) return false;
    this.#hookCaller = identify(caller);
    return true;
  }

  #output(text: string): void {
    const whole = this.#sequences.take(text);
    this.#outputAt = Date.now();
    this.#screen.write(whole);
    this.#viewers.output(whole);
    this.#hasPrompted ||= this.#screen.bracketedPaste;
    this.#notifier.terminalChanged();
  }

  #isFree(keyAt: number): boolean {
    return !this.#typing && !this.#exited && !this.#stop && keyAt === this.#keyboard.keyAt;
  }

  #isStill(stillMs: number): boolean {
    return (
      [this.#outputAt, this.#inputAt].every((at) => elapsed(Date.now(), at) >= stillMs) && this.#screen.text() !== ''
    );
  }

  async #awaitLaunch(): Promise<void> {
    const { stillMs, limitMs, atPrompt } = this.#spec.launch;
    const deadline = performance.now() + limitMs;
    const isUp = (): boolean =>
      (atPrompt && this.#hasPrompted) || this.#isStill(stillMs) || performance.now() > deadline;
    while (!this.#launched && !this.#exited && !isUp()) await sleep(POLL_MS);
    if (isRunning(this.#program.id)) this.#markLaunched();
  }

  #markLaunched(): void {
    if (this.#launched) return;
    this.#journal.note({ type: 'launched' });
    this.#launched = true;
    const [{ statusFile }, process] = [this.#spec, { pid: this.#program.id.pid, since: this.#startedAt }];
    if (statusFile) followStatusFile(statusFile, process, (payload) => this.hook({ name: STATUS_FILE_HOOK, payload }));
  }

  async #finish(exitCode: number): Promise<void> {
    this.#exited = true;
    this.#viewers.finish(exitCode);
    await Promise.all([this.#stop?.done, Promise.race([this.#typing, sleep(STILL_MS)])]);
    const text = this.#screen.text();
    try {
      replaceFile(this.#spec.files.screen, text);
    } catch (error) {
      console.error('Cannot save the last screen.', error);
    }
    const natural = this.#launched
      ? ({ reason: 'exited' } as const)
      : ({ reason: 'launch_failed', detail: text } as const);
    this.#journal.note({ type: 'exit', exitCode, ...(this.#stop?.cause ?? natural) });
    await this.#journal.drained();
  }
}
