import { setTimeout as sleep } from 'node:timers/promises';
import { endTree } from '../../../os/end-tree.ts';
import { replaceFile, unlessDiskFull } from '../../../os/files.ts';
import { resultWithin } from '../../../os/result-within.ts';
import type { Adapter, Command } from '../../acp-adapter.ts';
import type { AcpSpec } from '../../acp-contract.ts';
import type { ChangeNotifier } from '../../change-notifier.ts';
import type { HostMethods, HostState, StopCause } from '../../contract.ts';
import type { Driver } from '../../driver.ts';
import { JournalWriter } from '../../journal-writer.ts';
import { TaskCalls } from '../../task-calls.ts';
import { loadAdapter } from './adapted.ts';
import { AgentConnection } from './agent-connection.ts';
import { PipedProgram } from './piped-program.ts';
import { ConversationRecord } from './record.ts';
import { STDERR_CHARACTERS } from './supervisor.ts';

const SETUP_CHARACTERS = 40_000;
/** How long the exit waits for the open turn to record its end. */
const LAST_WORDS_MS = 1000;

/** One agent that speaks ACP, its record and its journal. */
export class AcpDriver implements Driver {
  readonly ended: Promise<void>;
  readonly #spec: AcpSpec;
  readonly #journal: JournalWriter;
  readonly #record: ConversationRecord;
  readonly #tasks: TaskCalls;
  readonly #messageIds = new Set<string>();
  /** The agent, or before it the setup command. */
  #program: PipedProgram | undefined;
  #connection: AgentConnection | undefined;
  /** Why the agent was never started. */
  #obstacle: string | undefined;
  #exited = false;
  #stop: { cause: StopCause; done: Promise<unknown> } | undefined;

  constructor(spec: AcpSpec, notifier: ChangeNotifier) {
    const changed = (): void => notifier.journalChanged();
    this.#spec = spec;
    this.#journal = new JournalWriter(spec.files.journal, changed);
    this.#record = new ConversationRecord(spec.files.conversation, changed);
    this.#tasks = new TaskCalls(this.#journal, this.#messageIds, changed);
    this.ended = this.#live();
  }

  state(): HostState {
    const noTerminal = { keyAt: 0, halfTyped: false, typing: false, visibleViewers: 0, rows: [] };
    const outputAt = Math.max(this.#record.changedAt, this.#connection?.askedAt ?? 0);
    return { ...noTerminal, outputAt, journalBytes: this.#journal.bytes, taskCalls: this.#tasks.calls() };
  }

  async screen({ waitMs }: HostMethods['screen']['params']): Promise<{ text: string }> {
    const turn = this.#connection?.turns?.running;
    if (turn && waitMs > 0) await resultWithin(waitMs, turn);
    const waiting = this.#connection?.asks.titles().map((title) => `[Waiting for an answer: ${title}]`) ?? [];
    return { text: this.#record.text.read(waiting.join('\n')) };
  }

  type({ message }: HostMethods['type']['params']): { taken: boolean } {
    if (this.#messageIds.has(message.id)) return { taken: true };
    const turns = this.#open()?.turns;
    if (!turns || turns.running) return { taken: false };
    this.#journal.commit({ type: 'typing', ...message });
    this.#messageIds.add(message.id);
    turns.send(message);
    return { taken: true };
  }

  interrupt(): object {
    this.#open()?.turns?.interrupt();
    return {};
  }

  async steer(wanted: HostMethods['steer']['params']): Promise<HostMethods['steer']['result']> {
    const connection = this.#open();
    return { refused: connection ? await connection.steer(wanted) : 'That session has ended.' };
  }

  answer(given: HostMethods['answer']['params']): HostMethods['answer']['result'] {
    return this.#open()?.answer(given) ?? { taken: false };
  }

  notice(notice: HostMethods['notice']['params']): object {
    if (!this.#exited) this.#journal.commit({ type: 'notice', ...notice });
    return {};
  }

  async task(params: HostMethods['task']['params']): Promise<HostMethods['task']['result']> {
    return this.#exited ? { text: '' } : this.#tasks.call(params, 0);
  }

  taskReply({ id, reply }: HostMethods['taskReply']['params']): object {
    if (!this.#exited) this.#tasks.reply(id, reply);
    return {};
  }

  async stop(cause: StopCause): Promise<object> {
    if (!this.#exited && !this.#stop) {
      this.#connection?.supervisor.expectExit();
      this.#stop = { cause, done: endTree(this.#program?.id, this.#spec.sessionId) };
    }
    await this.ended;
    return {};
  }

  #open(): AgentConnection | undefined {
    return this.#exited || this.#stop ? undefined : this.#connection;
  }

  /** It gets no input, and the end of all that it prints is kept. */
  #startBeforeAgent(command: Command): PipedProgram {
    const program = new PipedProgram(command);
    this.#program = program;
    program.keep(program.child.stdout);
    program.child.stdin.end();
    return program;
  }

  /** With no terminal, a setup command that asks a question reads the end of its input. The agent starts even if it fails. */
  async #setUp({ command, env }: NonNullable<AcpSpec['setup']>): Promise<number | null> {
    const setup = { ...this.#spec, file: '/bin/sh', args: ['-c', command], env: { ...this.#spec.env, ...env } };
    const program = this.#startBeforeAgent(setup);
    if (program.id) this.#journal.note({ type: 'setup', command, process: program.id });
    const exitCode = await program.exited;
    const output = program.lastOutput(SETUP_CHARACTERS);
    this.#journal.note({ type: 'setupEnded', command, exitCode: exitCode ?? 1, output });
    return exitCode;
  }

  async #runFirst(command: Command): Promise<void> {
    const program = this.#startBeforeAgent(command);
    const { limitMs } = this.#spec.launch;
    const code = await resultWithin(limitMs, program.exited);
    if (code === 0) return;
    await endTree(program.id, this.#spec.sessionId);
    const cause = code === undefined ? `It gave no answer within ${limitMs / 1000} s.` : `It exited with code ${code}.`;
    throw new Error(`${cause} ${program.lastOutput(STDERR_CHARACTERS)}`.trim());
  }

  async #startAdapter(name: string): Promise<Adapter | undefined> {
    const { file, args, cwd, env, files, acp } = this.#spec;
    const launch = { file, args, cwd, env, folder: files.folder, attachments: files.attachments };
    try {
      return await loadAdapter(name)({ ...launch, run: (command) => this.#runFirst(command) });
    } catch (error) {
      this.#obstacle = `${acp.label} could not start. ${(error as Error).message}`;
      return undefined;
    }
  }

  async #runAgent(): Promise<number | null> {
    const openBy = performance.now() + this.#spec.launch.limitMs;
    const adapter = this.#spec.acp.adapter ? await this.#startAdapter(this.#spec.acp.adapter) : undefined;
    if (this.#obstacle || this.#stop) return null;
    const program = new PipedProgram(adapter?.command ?? this.#spec);
    this.#program = program;
    if (program.id) this.#journal.note({ type: 'spawned', engine: program.id });
    const parts = { spec: this.#spec, program, journal: this.#journal, record: this.#record, tasks: this.#tasks };
    this.#connection = new AgentConnection({ ...parts, adapter, openBy });
    return program.exited;
  }

  async #live(): Promise<void> {
    const setupCode = this.#spec.setup ? await this.#setUp(this.#spec.setup) : null;
    const exitCode = this.#stop ? setupCode : await this.#runAgent();
    this.#exited = true;
    const detail = this.#obstacle ?? (await this.#connection?.gone);
    await Promise.all([this.#stop?.done, Promise.race([this.#connection?.turns?.running, sleep(LAST_WORDS_MS)])]);
    unlessDiskFull(() => replaceFile(this.#spec.files.screen, this.#record.text.read()));
    await this.#record.drained();
    const reason = this.#connection?.turns ? 'exited' : 'launch_failed';
    this.#journal.note({ type: 'exit', exitCode, ...(this.#stop?.cause ?? { reason, detail }) });
    await this.#journal.drained();
  }
}
