import { randomUUID } from 'node:crypto';
import { type ClientContext, type ContentBlock, RequestError } from '@agentclientprotocol/sdk';
import type { ReadUsage } from '../../acp-adapter.ts';
import { ACP_HOOKS, type PromptOutcome } from '../../acp-contract.ts';
import type { OutgoingMessage } from '../../contract.ts';
import type { JournalWriter } from '../../journal-writer.ts';
import type { TaskCalls } from '../../task-calls.ts';
import type { Asks } from './asks.ts';
import { picturesNamedIn } from './attachments.ts';
import { type Greeting, wordsOf } from './open-conversation.ts';
import { askForReceipt } from './receipt.ts';
import type { ConversationRecord } from './record.ts';
import type { Recorder } from './recorder.ts';
import type { Settings } from './settings.ts';

export interface TurnParts {
  agent: ClientContext;
  sessionId: string;
  greeting: Greeting;
  attachments: string;
  journal: JournalWriter;
  record: ConversationRecord;
  recorder: Recorder;
  settings: Settings;
  asks: Asks;
  tasks: TaskCalls;
  readUsage: ReadUsage;
  /** Settles once the agent has gone, with the cause if nobody asked it to. */
  gone: Promise<string | undefined>;
}

/**
 * Sends prompts, one at a time. ACP takes none during a turn, and has no place for the reason of a denial. So that
 * follows as a prompt of its own, in the same turn. To cancel first would be sooner, but an agent may then forget the turn.
 */
export class Turns {
  /** Set until the agent has answered all that it was sent. */
  running: Promise<void> | undefined;
  /** The running turn has been asked to stop. */
  isInterrupted = false;
  readonly #parts: TurnParts;
  /** They go with the next prompt. */
  readonly #reasons: string[] = [];
  #hasHeardTasks = false;
  /** Set while a prompt has no answer. */
  #received: (() => void) | undefined;

  constructor(parts: TurnParts) {
    this.#parts = parts;
  }

  /** Only while no turn is running. */
  send(message: OutgoingMessage): void {
    this.running = this.#turn(message).finally(() => {
      [this.running, this.isInterrupted] = [undefined, false];
      this.#noteTurn(false);
    });
  }

  addReason(text: string): void {
    this.#reasons.push(text);
  }

  /** The agent has done something, so it has its prompt. */
  heardFrom(): void {
    this.#received?.();
  }

  interrupt(): void {
    const { agent, sessionId, asks } = this.#parts;
    this.isInterrupted = this.running !== undefined;
    if (this.#received) agent.notify('session/cancel', { sessionId }).catch(console.error);
    asks.cancel('The turn was interrupted.');
  }

  #noteTurn(inTurn: boolean): void {
    this.#parts.journal.note({ type: 'hook', name: ACP_HOOKS.turn, payload: { inTurn } });
    this.#parts.recorder.phase = inTurn ? 'turn' : 'between';
  }

  async #turn(message: OutgoingMessage): Promise<void> {
    const { journal, record } = this.#parts;
    const { id, text, typed, command } = message;
    this.#noteTurn(true);
    // A command takes nothing else with it.
    const tasks = command ? '' : await this.#openTasks();
    const refused = this.isInterrupted ? 'It was interrupted before the agent had it.' : undefined;
    journal.note({ type: 'typed', id, refused });
    if (refused) return;
    this.#hasHeardTasks ||= !command;
    const own = typed ?? text;
    const content = this.#contentOf(command ? [] : [tasks, ...this.#reasons.splice(0)], own);
    let goesOn = await this.#exchange(content, () =>
      record.add({ type: 'prompt', text: own, said: typed && text, command }),
    );
    while (goesOn) goesOn = await this.#exchange(this.#contentOf(this.#reasons.splice(0)));
  }

  /** In words, for the first prompt. */
  async #openTasks(): Promise<string> {
    if (this.#hasHeardTasks) return '';
    const call = { id: randomUUID(), name: 'start' } as const;
    return (await this.#parts.tasks.call({ call, mayInherit: true }, 0)).text;
  }

  #contentOf(context: string[], own: string = ''): ContentBlock[] {
    const { greeting, attachments } = this.#parts;
    const text = [...context, own].filter(Boolean).join('\n\n');
    const takesPictures = greeting.agentCapabilities?.promptCapabilities?.image;
    return [{ type: 'text', text }, ...(takesPictures ? picturesNamedIn(own, attachments) : [])];
  }

  /** One prompt and its answer. True if the turn goes on. The turn begins only once `onReceipt` has been called. */
  async #exchange(content: ContentBlock[], onReceipt?: () => void): Promise<boolean> {
    const { agent, greeting, record, recorder, settings, asks, readUsage } = this.#parts;
    let awaitsReceipt = onReceipt !== undefined;
    const received = (): void => {
      if (awaitsReceipt) onReceipt?.();
      awaitsReceipt = false;
    };
    this.#received = received;
    recorder.tools.reset();
    const answered = this.#ask(content, received);
    if (onReceipt) askForReceipt(agent, received);

    const outcome = await answered;
    this.#received = undefined;
    recorder.flush();
    asks.cancel('The agent stopped waiting for it.');
    const usage = await readUsage();
    for (const event of usage) record.add({ type: 'event', event });
    if (!outcome || awaitsReceipt) return false;
    const cancelled = this.isInterrupted && !(outcome.error && outcome.error.code === undefined);
    const goesOn = this.#reasons.length > 0 && !this.isInterrupted && !outcome.error;
    const { login, habits } = greeting;
    const takenBack = cancelled && !!onReceipt && !recorder.tools.anySinceReset && habits.forgetsInterrupted;
    const known = { model: settings.current('model'), login, takenBack, counted: usage.length > 0 };
    record.add({ type: 'end', id: randomUUID(), ...outcome, cancelled, goesOn, ...known });
    return goesOn;
  }

  /** Undefined if the session was stopped first. */
  async #ask(prompt: ContentBlock[], received: () => void): Promise<PromptOutcome | undefined> {
    const { agent, sessionId, gone } = this.#parts;
    try {
      const result = await agent.request('session/prompt', { sessionId, prompt });
      received();
      return { result };
    } catch (error) {
      if (error instanceof RequestError) {
        received();
        return { error: { code: error.code, message: wordsOf(error), data: error.data } };
      }
      const message = await gone;
      return message ? { error: { message } } : undefined;
    }
  }
}
