import {
  type ClientConnection,
  type CreateElicitationRequest,
  type CreateElicitationResponse,
  client,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionNotification,
  type Stream,
} from '@agentclientprotocol/sdk';
import { maskSecrets } from '@farhand/protocol';
import { resultWithin } from '../../../os/result-within.ts';
import type { Adapter } from '../../acp-adapter.ts';
import { ACP_HOOKS, type AcpSpec } from '../../acp-contract.ts';
import { type HostMethods, READINGS_HOOK } from '../../contract.ts';
import type { JournalWriter } from '../../journal-writer.ts';
import type { TaskCalls } from '../../task-calls.ts';
import { adapted } from './adapted.ts';
import { Asks, type Request } from './asks.ts';
import { type Greeting, greet, openConversation } from './open-conversation.ts';
import { followOwnUsage } from './own-usage.ts';
import { permissionRequest, selecting } from './permissions.ts';
import type { PipedProgram } from './piped-program.ts';
import { questionRequest } from './questions.ts';
import type { ConversationRecord } from './record.ts';
import { Recorder } from './recorder.ts';
import { Reports } from './reports.ts';
import { Settings } from './settings.ts';
import { Supervisor } from './supervisor.ts';
import { Turns } from './turns.ts';
import { wireOf } from './wire.ts';

const CHANGE_LIMIT_MS = 20_000;

interface Parts {
  spec: AcpSpec;
  program: PipedProgram;
  journal: JournalWriter;
  record: ConversationRecord;
  tasks: TaskCalls;
  /** When the conversation must be open, by the steady clock. */
  openBy: number;
  adapter: Adapter | undefined;
}

/** The ACP connection to one running agent. It opens the conversation, and passes on what the agent says and asks. */
export class AgentConnection {
  readonly asks: Asks;
  readonly supervisor: Supervisor;
  /** Settles once the agent has exited and all its words are recorded, with the cause if nobody asked it to. */
  readonly gone: Promise<string | undefined>;
  /** Set once the conversation is open. */
  turns: Turns | undefined;
  /** When an ask last opened or closed. */
  askedAt = 0;
  readonly #parts: Parts;
  readonly #acp: ClientConnection;
  readonly #recorder: Recorder;
  readonly #reports: Reports;
  readonly #settings = new Settings((readings) => this.#reports.note(READINGS_HOOK, readings));
  #greeting: Greeting | undefined;
  #sessionId: string | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.supervisor = new Supervisor(parts);
    this.asks = new Asks(parts.journal);
    this.#reports = new Reports(parts.journal);
    this.#recorder = new Recorder(parts.record, (work) => this.supervisor.guard(work));
    this.#acp = client({ name: 'farhand' })
      .onNotification('session/update', ({ params }) => this.supervisor.guard(() => this.#hear(params)))
      .onRequest('session/request_permission', ({ params, signal }) => this.#askPermission(params, signal))
      .onRequest('elicitation/create', ({ params, signal }) => this.#askQuestions(params, signal))
      .connect(this.#wire());
    this.gone = this.supervisor.watch(this.#acp).finally(() => this.#recorder.flush());
    const { limitMs } = parts.spec.launch;
    const step = (): string => (this.#greeting ? 'open a conversation' : 'answer `initialize`');
    const deadline = setTimeout(
      () => this.supervisor.end(`did not ${step()} within ${limitMs / 1000} s.`),
      parts.openBy - performance.now(),
    );
    this.#open()
      .catch((error: unknown) => this.#acp.signal.aborted || this.supervisor.end(this.supervisor.inWords(error)))
      .finally(() => clearTimeout(deadline));
  }

  /** Says why, if the agent did not confirm each change. */
  async steer(wanted: HostMethods['steer']['params']): Promise<string | undefined> {
    const change = async (): Promise<null> => {
      for (const kind of ['model', 'mode'] as const)
        if (wanted[kind]) await this.#settings.change(this.#acp.agent, this.#sessionId ?? '', kind, wanted[kind]);
      return null;
    };
    const changed = change().catch((error: unknown) => this.supervisor.inWords(error));
    const words = await resultWithin(CHANGE_LIMIT_MS, changed);
    return words === null ? undefined : maskSecrets(`${this.#parts.spec.acp.label} ${words ?? 'did not answer.'}`);
  }

  answer(given: HostMethods['answer']['params']): HostMethods['answer']['result'] {
    const { card, ...outcome } = this.asks.answer(given);
    if (card && 'reason' in given.answer && given.answer.reason)
      this.turns?.addReason(
        `I ${card.kind === 'question' ? 'declined to answer' : 'denied'} this: ${card.title}\n\n${given.answer.reason}`,
      );
    return outcome;
  }

  #wire(): Stream {
    const { program, adapter, record } = this.#parts;
    const wire = wireOf(program.child, (kind, words) => this.supervisor.slipped(kind, words));
    if (!adapter) return wire;
    return adapted(wire, adapter, {
      record: (event) => {
        this.turns?.heardFrom();
        this.supervisor.guard(() => record.addFromAgent({ type: 'event', event }));
      },
      fail: (words) => void this.supervisor.endUnlessExiting(words),
    });
  }

  async #open(): Promise<void> {
    const { spec, journal, record } = this.#parts;
    const [{ agent }, recorder, settings] = [this.#acp, this.#recorder, this.#settings];
    const greeting = await greet(agent, spec);
    this.#greeting = greeting;
    this.supervisor.login = greeting.login;
    if (greeting.habits.replayNoise) recorder.replayNoise = new RegExp(greeting.habits.replayNoise, 'g');
    const parts = { ...this.#parts, agent, greeting, recorder, settings };
    const { sessionId, conversationId, resumed, obstacle } = await openConversation(parts);
    const readUsage = await followOwnUsage(spec, greeting.habits, sessionId);
    if (this.#acp.signal.aborted) return;
    this.#sessionId = sessionId;
    this.turns = new Turns({
      ...parts,
      sessionId,
      attachments: spec.files.attachments,
      asks: this.asks,
      gone: this.gone,
      readUsage,
    });
    const payload = { conversationId, file: spec.files.conversation, historyBefore: record.endHistory() };
    journal.note({ type: 'launched', conversationId, obstacle, ...(resumed && { continuity: 'resumed' }) });
    journal.note({ type: 'hook', name: ACP_HOOKS.conversation, payload });
    this.supervisor.launched();
  }

  #hear({ sessionId, update }: SessionNotification): void {
    // A subagent may have a session of its own.
    if (this.#sessionId && sessionId !== this.#sessionId) return;
    const { modeMessage } = this.#greeting?.habits ?? {};
    const text =
      update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text' && update.content.text;
    const mode = modeMessage && text && new RegExp(modeMessage).exec(text)?.[1];
    if (mode) this.#settings.changedTo('mode', mode);
    else if (update.sessionUpdate === 'current_mode_update') this.#settings.changedTo('mode', update.currentModeId);
    else if (update.sessionUpdate === 'config_option_update') this.#settings.hear(update);
    else if (!this.#reports.hear(update)) {
      this.turns?.heardFrom();
      this.#recorder.update(update);
      if (!('toolCallId' in update) || this.#recorder.tools.isOpen(update.toolCallId)) return;
      this.asks.cancel('The agent stopped waiting for it.', (id) => id === update.toolCallId);
    }
  }

  async #askPermission(
    { toolCall, options }: RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<RequestPermissionResponse> {
    this.turns?.heardFrom();
    const call = this.supervisor.guard(() => this.#recorder.asked(toolCall));
    if (!call) return selecting(undefined);
    const { taskOption } = this.#greeting?.habits ?? {};
    if (taskOption && options.some(({ name }) => name === taskOption))
      return selecting(options.find(({ kind }) => kind === 'allow_once'));
    return this.#ask(permissionRequest(call, options, this.#parts.spec.cwd, this.#settings.offered('mode')), withdrawn);
  }

  async #askQuestions(request: CreateElicitationRequest, withdrawn: AbortSignal): Promise<CreateElicitationResponse> {
    if (!('requestedSchema' in request)) return { action: 'decline' };
    this.turns?.heardFrom();
    this.supervisor.guard(() => this.#recorder.endPassage());
    return this.#ask(questionRequest(request.message, request.requestedSchema), withdrawn);
  }

  async #ask<Response extends object>(request: Request<Response>, withdrawn: AbortSignal): Promise<Response> {
    // Nobody could see it before the session has started, and a turn that is being interrupted needs no answer.
    if (!this.turns || this.turns.isInterrupted) return request.cancelled;
    this.askedAt = Date.now();
    const response = await this.supervisor.guard(() => this.asks.raise(request, withdrawn));
    this.askedAt = Date.now();
    return response ?? request.cancelled;
  }
}
